import { mkdir, mkdtemp, readdir, readlink, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasErrorCode } from './errors.js';

const ABANDONED_MS = 2 * 24 * 60 * 60_000;

/** A new private folder in `parent`, for this process to remove. Those that killed ones left are cleared. */
export async function workFolder(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  // Containers can share a cache, and a process id means nothing in another one.
  const namespace = (await readlink('/proc/self/ns/pid').catch(() => '')).replace(/\D/g, '');
  for (const name of await readdir(parent)) {
    const [pid, itsNamespace] = name.split('-');
    const path = join(parent, name);
    const isLeft = itsNamespace === namespace ? !isPidInUse(Number(pid)) : await isOld(path);
    // Another process may be clearing it too, and it may be another user's.
    if (isLeft) await rm(path, { recursive: true, force: true }).catch(() => {});
  }
  return mkdtemp(join(parent, `${process.pid}-${namespace}-`));
}

export function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasErrorCode(error, 'EPERM');
  }
}

async function isOld(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => null);
  return found !== null && Date.now() - found.mtimeMs > ABANDONED_MS;
}
