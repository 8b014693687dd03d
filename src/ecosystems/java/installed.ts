import { readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import type { HostProject } from '../ecosystem.js';
import { releaseOf } from './builds.js';

// Starting a JVM can take seconds, so an install's own files are asked first. A shim has none beside it.

export async function jdkVersion(host: HostProject, program: string): Promise<string | undefined> {
  const release = await readInstall(host, program, (home) => readFile(join(home, 'release'), 'utf8'));
  const reported =
    /^JAVA_VERSION="([^"]+)"/m.exec(release)?.[1] ??
    / version "([^"]+)"/.exec((await host.run([program, '-version'])) ?? '')?.[1];
  return reported && releaseOf(reported);
}

/** A launcher that has to be run, as Homebrew's does, also tells which JDK it chose. */
export async function buildToolVersions(
  host: HostProject,
  program: string,
): Promise<{ version?: string; java?: string }> {
  const libraries = await readInstall(host, program, async (home) =>
    (await readdir(join(home, 'lib'))).join('\n'),
  );
  const shipped = /^(?:maven-core|gradle-launcher)-(\d+\.\d[\w.-]*)\.jar$/m.exec(libraries)?.[1];
  if (shipped) return { version: releaseOf(shipped) };
  const output = (await host.run([program, '--version'])) ?? '';
  const version = /(?:Apache Maven|^Gradle) (\d[\w.-]*)/m.exec(output)?.[1];
  const java = /^(?:Java version|(?:Launcher )?JVM): +(\d[\w.-]*)/m.exec(output)?.[1];
  return { version: version && releaseOf(version), java: java && releaseOf(java) };
}

async function readInstall(
  host: HostProject,
  program: string,
  read: (home: string) => Promise<string>,
): Promise<string> {
  try {
    const path = await which(program, { path: host.env.PATH });
    return await read(join(await realpath(path), '..', '..'));
  } catch {
    return '';
  }
}
