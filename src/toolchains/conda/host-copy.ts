import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir, readdir, stat, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import which from 'which';
import type { SuppliedLayer } from '../../backends/backend.js';
import { cachedFolder } from '../../support/cached-folder.js';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';

/** How to recognise a toolchain that is installed on the host, without running it. */
export interface HostInstall {
  folders(): (string | undefined)[];
  /** A file in the folder, and the version in its text. */
  versionFile: string;
  versionPattern: RegExp;
  /** Files that a complete install has. */
  needs: string[];
  /** The paths in the folder that belong to the release itself, and not to its user. */
  belongs(path: string): boolean;
}

/** These install programs that load libraries from outside their own folder and the system's. */
const NOT_SELF_CONTAINED = /^\/(?:nix|gnu|snap)\/|\/\.?linuxbrew\//;

/** A copy, since the install itself may change under a layer's key, or lie where the sandbox cannot read. */
export async function supplyHostCopy(
  name: string,
  version: string,
  install: HostInstall,
): Promise<{ layer: SuppliedLayer; cached: boolean } | null> {
  const source = install.folders().find((folder) => folder && versionIn(folder, install) === version);
  if (!source) return null;
  const key = keyOf('host', name, realpathSync(source), statSync(join(source, install.versionFile)).mtimeMs);
  const { path, cached } = await cachedFolder(`${name}-${version}-${key.slice(0, 12)}`, (folder) =>
    copyRelease(source, folder, install),
  );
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

export function hostVersions(install: HostInstall): string[] {
  return install.folders().flatMap((folder) => (folder && versionIn(folder, install)) || []);
}

export function foldersIn(parent: string): string[] {
  const path = parent.replace(/^~/, homedir);
  return existsSync(path) ? readdirSync(path).map((name) => join(path, name)) : [];
}

function versionIn(folder: string, install: HostInstall): string | undefined {
  if (![install.versionFile, ...install.needs].every((path) => existsSync(join(folder, path)))) return;
  const real = realpathSync(folder);
  const inCondaPrefix = ['..', '../..'].some((up) => existsSync(join(real, up, 'conda-meta')));
  if (inCondaPrefix || NOT_SELF_CONTAINED.test(real)) return;
  return install.versionPattern.exec(readFileSync(join(folder, install.versionFile), 'latin1'))?.[1];
}

/** Follows links, as distributions spread a release over several folders. */
async function copyRelease(source: string, target: string, install: HostInstall, folder = ''): Promise<void> {
  await mkdir(join(target, folder), { recursive: true });
  const paths = (await readdir(join(source, folder))).map((name) => posix.join(folder, name));
  await Promise.all(
    paths.filter(install.belongs).map(async (path) => {
      const stats = await stat(join(source, path)).catch(() => null);
      if (stats?.isDirectory()) return copyRelease(source, target, install, path);
      if (!stats?.isFile()) return;
      await copyFile(join(source, path), join(target, path));
      // A JDK drops its class archive when the times of its files differ from those it recorded.
      await utimes(join(target, path), stats.atime, stats.mtime);
    }),
  );
}
