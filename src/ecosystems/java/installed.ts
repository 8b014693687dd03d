import { readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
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

export async function buildToolVersion(host: HostProject, program: string): Promise<string | undefined> {
  const libraries = await readInstall(host, program, async (home) =>
    (await readdir(join(home, 'lib'))).join('\n'),
  );
  const reported =
    /^(?:maven-core|gradle-launcher)-(\d+\.\d[\w.-]*)\.jar$/m.exec(libraries)?.[1] ??
    /(?:Apache Maven|^Gradle) (\d[\w.-]*)/m.exec((await host.run([program, '--version'])) ?? '')?.[1];
  return reported && releaseOf(reported);
}

async function readInstall(
  host: HostProject,
  program: string,
  read: (home: string) => Promise<string>,
): Promise<string> {
  const { default: which } = await import('which');
  try {
    const path = await which(program, { path: host.env.PATH ?? host.env.Path });
    return await read(join(await realpath(path), '..', '..'));
  } catch {
    return '';
  }
}
