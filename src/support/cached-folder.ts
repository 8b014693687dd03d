import { randomBytes } from 'node:crypto';
import { chmod, lstat, mkdir, readdir, rename, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { withBuildLock } from './build-lock.js';
import { hasErrorCode } from './errors.js';
import { hasRecordedSizes, recordSizes } from './folder-sizes.js';
import { cachePath } from './home.js';
import { useCached } from './prune-lock.js';
import { workFolder } from './work-folder.js';

export interface CachedFolder {
  path: string;
  cached: boolean;
}

/**
 * A world-readable folder that appears whole or not at all, and is built again only if it is damaged. `build`
 * fills a temporary folder that is then renamed, so it must not write that folder's path into anything.
 */
export async function cachedFolder(
  name: string,
  build: (tmpDir: string) => Promise<void>,
): Promise<CachedFolder> {
  if (!/^[^./\\][^/\\]*$/.test(name)) throw new Error(`"${name}" cannot name a cached folder`);
  const path = cachePath('supplies', name);
  const isUsable = async (): Promise<boolean> =>
    (await useCached(() => touch(path))) && hasRecordedSizes(path);
  if (await isUsable()) return { path, cached: true };
  return withBuildLock(name, async () => {
    const cached = await isUsable();
    if (!cached) await buildInto(path, cachePath('building', name), build);
    return { path, cached };
  });
}

async function buildInto(
  path: string,
  workshop: string,
  build: (tmpDir: string) => Promise<void>,
): Promise<void> {
  const tmpDir = await workFolder(workshop);
  try {
    await build(tmpDir);
    recordSizes(tmpDir);
    await openToAll(tmpDir);
    await mkdir(cachePath('supplies'), { recursive: true });
    if (!hasRecordedSizes(path)) await setAside(path);
    await rename(tmpDir, path).catch((error) => {
      if (!hasErrorCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
    await touch(path);
  } finally {
    await rm(tmpDir, { recursive: true, force: true });
  }
}

/** A machine may still have it mounted, so it is left for a prune to remove. */
async function setAside(path: string): Promise<void> {
  await rename(path, `${path}-replaced-${randomBytes(6).toString('hex')}`).catch((error) => {
    if (!hasErrorCode(error, 'ENOENT')) throw error;
  });
}

/** Marks a folder as just used. False when it does not exist. */
async function touch(path: string): Promise<boolean> {
  const now = new Date();
  try {
    await utimes(path, now, now);
    return true;
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT')) return false;
    throw error;
  }
}

async function openToAll(path: string): Promise<void> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) return;
  const mode = stats.isDirectory() || stats.mode & 0o100 ? 0o755 : 0o644;
  if ((stats.mode & 0o7777) !== mode) await chmod(path, mode);
  if (stats.isDirectory())
    await Promise.all((await readdir(path)).map((name) => openToAll(join(path, name))));
}
