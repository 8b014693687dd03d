import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir, readdir, stat, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import which from 'which';
import type { SuppliedLayer } from '../backends/backend.js';
import { cachedFolder } from '../support/cached-folder.js';
import { TwinError } from '../support/errors.js';
import { guestPaths } from '../support/guest-paths.js';
import { keyOf } from '../support/hash.js';
import { listFolder } from '../support/json-file.js';

/** How to recognise a toolchain that is installed on the host. */
export interface HostInstall {
  folders(): (string | undefined)[];
  /** The releases in a folder, each with a file that changes when it is installed anew. */
  releasesIn(
    folder: string,
  ): { version: string; file: string }[] | Promise<{ version: string; file: string }[]>;
  /** The paths in the folder that belong to the release itself, and not to its user. */
  belongs(path: string, version: string): boolean;
  /** What a copy needs to work at another path. */
  adapt?(copy: SuppliedLayer, version: string): { env?: Record<string, string> };
  /** Adds to a fresh copy. */
  complete?(folder: string, version: string): Promise<void>;
}

/** For an install that has a file with its version, and is complete if it has `needs`. */
export function versionFile(file: string, pattern: RegExp, needs: string[]): HostInstall['releasesIn'] {
  return (folder) => {
    if (![file, ...needs].every((path) => existsSync(join(folder, path)))) return [];
    const version = pattern.exec(readFileSync(join(folder, file), 'latin1'))?.[1];
    return version ? [{ version, file }] : [];
  };
}

/** These install programs that load libraries from outside their own folder and the system's. */
const NOT_SELF_CONTAINED = /^\/(?:nix|gnu|snap)\/|\/\.?linuxbrew\//;

/** A copy, since the install itself may change under a layer's key, or lie where the sandbox cannot read. */
export async function supplyHostCopy(
  name: string,
  version: string,
  install: HostInstall,
): Promise<{ layer: SuppliedLayer; cached: boolean }> {
  const found = (await releasesOnHost(install)).find((release) => release.version === version);
  if (!found)
    throw new TwinError('toolchain-unavailable', `${name} ${version} is no longer on this computer`);
  const key = keyOf(
    'host',
    name,
    realpathSync(found.folder),
    statSync(join(found.folder, found.file)).mtimeMs,
  );
  const { path, cached } = await cachedFolder(`${name}-${version}-${key.slice(0, 12)}`, async (folder) => {
    await copyRelease(found.folder, folder, (each) => install.belongs(each, version));
    await install.complete?.(folder, version);
  });
  const guestPath = `${guestPaths.supplies}/${name}-${version}`;
  return { layer: { kind: 'supplied', key, hostPath: path, guestPath }, cached };
}

/** The folder whose `bin` holds a program of the `PATH`. */
export function homeOfProgram(name: string): string | undefined {
  const path = realPathOf(name);
  return path && dirname(dirname(path));
}

export function realPathOf(program: string): string | undefined {
  const path = which.sync(program, { nothrow: true });
  return path ? realpathSync(path) : undefined;
}

export async function hostVersions(install: HostInstall): Promise<string[]> {
  return (await releasesOnHost(install)).map(({ version }) => version);
}

export function foldersIn(parent: string): string[] {
  const path = parent.replace(/^~/, homedir);
  return listFolder(path).map((name) => join(path, name));
}

async function releasesOnHost(
  install: HostInstall,
): Promise<{ folder: string; version: string; file: string }[]> {
  const isUsable = (folder: string): boolean =>
    !NOT_SELF_CONTAINED.test(folder) &&
    !['.', '..', '../..'].some((up) => existsSync(join(folder, up, 'conda-meta')));
  const folders = install
    .folders()
    .flatMap((folder) => (folder && existsSync(folder) ? realpathSync(folder) : []));
  const found = [...new Set(folders)]
    .filter(isUsable)
    .map(async (folder) => (await install.releasesIn(folder)).map((release) => ({ folder, ...release })));
  return (await Promise.all(found)).flat();
}

/** Follows links, as distributions spread a release over several folders. */
async function copyRelease(
  source: string,
  target: string,
  belongs: (path: string) => boolean,
  folder = '',
): Promise<void> {
  await mkdir(join(target, folder), { recursive: true });
  const paths = (await readdir(join(source, folder))).map((name) => posix.join(folder, name));
  await Promise.all(
    paths.filter(belongs).map(async (path) => {
      const stats = await stat(join(source, path)).catch(() => null);
      if (stats?.isDirectory()) return copyRelease(source, target, belongs, path);
      if (!stats?.isFile()) return;
      await copyFile(join(source, path), join(target, path));
      // A JDK drops its class archive when the times of its files differ from those it recorded.
      await utimes(join(target, path), stats.atime, stats.mtime);
    }),
  );
}
