import { join } from 'node:path';
import type { PackageManager } from '../../capsule/schema.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { commandOf, filesOf } from '../host.js';
import { programName } from '../paths.js';
import { buildTools, findJavaBuilds, type JavaBuild } from './builds.js';
import { buildToolVersions, jdkVersion } from './installed.js';

export async function probe(host: HostProject): Promise<Probe | null> {
  const builds = await findJavaBuilds(commandOf(host), filesOf(host));
  if (!builds) return null;
  const distinct = builds.filter(
    ({ tool }, index) => builds.findIndex((other) => other.tool === tool) === index,
  );
  const [jdk, ...tools] = await Promise.all([
    javaVersion(host, builds.length > 0),
    ...distinct.map((build) => buildToolOf(host, build)),
  ]);
  const java = tools.find((tool) => tool.java)?.java ?? jdk;
  const packageManagers = tools.map(({ manager }) => manager);
  return {
    runtimes: java ? { java } : {},
    tools: Object.fromEntries(
      packageManagers.flatMap(({ name, version }) => (version ? [[name, version]] : [])),
    ),
    packageManagers,
    resolved: {},
    warnings: [],
  };
}

/** Maven and Gradle run on `JAVA_HOME`, whatever is on the `PATH`. */
function javaVersion(host: HostProject, hasBuildTool: boolean): Promise<string | undefined> {
  const [program = ''] = host.argv;
  const home = hasBuildTool && host.env.JAVA_HOME;
  const java = programName(program) === 'java' ? program : home ? join(home, 'bin', 'java') : 'java';
  return jdkVersion(host, java);
}

/** A wrapper is never started, since it would download. */
async function buildToolOf(
  host: HostProject,
  { tool, folder, wrapper }: JavaBuild,
): Promise<{ manager: PackageManager; java?: string }> {
  const [program = ''] = host.argv;
  const name = buildTools[tool].program;
  const found = wrapper ? {} : await buildToolVersions(host, programName(program) === name ? program : name);
  const manager = {
    name: tool,
    ecosystem: 'java',
    version: wrapper?.version ?? found.version ?? null,
    declared: wrapper?.version ?? null,
    lockfile: null,
    lockfileSha256: null,
    directory: folder,
  };
  return { manager, java: found.java };
}
