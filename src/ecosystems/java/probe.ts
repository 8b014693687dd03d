import { join } from 'node:path';
import type { PackageManager } from '../../capsule/schema.js';
import { commandOf, filesOf } from '../builds/host.js';
import { programName } from '../builds/usage.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { buildTools, findJavaBuilds, type JavaBuild, releaseOf } from './builds.js';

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
async function javaVersion(host: HostProject, hasBuildTool: boolean): Promise<string | undefined> {
  const [program = ''] = host.argv;
  const home = hasBuildTool && host.env.JAVA_HOME;
  const java = programName(program) === 'java' ? program : home ? join(home, 'bin', 'java') : 'java';
  const reported = / version "([^"]+)"/.exec((await host.run([java, '-version'])) ?? '')?.[1];
  return reported && releaseOf(reported);
}

/** A wrapper is never started, since it would download. */
async function managerOf(host: HostProject, { tool, folder, wrapper }: JavaBuild): Promise<PackageManager> {
  const [program = ''] = host.argv;
  const name = buildTools[tool].program;
  const output = wrapper
    ? null
    : await host.run([programName(program) === name ? program : name, '--version']);
  const reported = /(?:Apache Maven|^Gradle) (\d[\w.-]*)/m.exec(output ?? '')?.[1];
  return {
    name: tool,
    ecosystem: 'java',
    version: reported ? releaseOf(reported) : (wrapper?.version ?? null),
    declared: wrapper?.version ?? null,
    lockfile: null,
    lockfileSha256: null,
    directory: folder,
  };
}
