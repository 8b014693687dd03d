import { join } from 'node:path';
import type { PackageManager } from '../../capsule/schema.js';
import { commandOf, filesOf } from '../builds/host.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { programName } from '../paths.js';
import { buildTools, findJavaBuilds, type JavaBuild } from './builds.js';
import { buildToolVersion, jdkVersion } from './installed.js';

export async function probe(host: HostProject): Promise<Probe | null> {
  const builds = await findJavaBuilds(commandOf(host), filesOf(host));
  if (!builds) return null;
  const distinct = builds.filter(
    ({ tool }, index) => builds.findIndex((other) => other.tool === tool) === index,
  );
  const [java, ...packageManagers] = await Promise.all([
    javaVersion(host, builds.length > 0),
    ...distinct.map((build) => managerOf(host, build)),
  ]);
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
async function managerOf(host: HostProject, { tool, folder, wrapper }: JavaBuild): Promise<PackageManager> {
  const [program = ''] = host.argv;
  const name = buildTools[tool].program;
  const version = wrapper
    ? wrapper.version
    : await buildToolVersion(host, programName(program) === name ? program : name);
  return {
    name: tool,
    ecosystem: 'java',
    version: version ?? null,
    declared: wrapper?.version ?? null,
    lockfile: null,
    lockfileSha256: null,
    directory: folder,
  };
}
