import {
  chmodSync,
  closeSync,
  fchmodSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { hasErrorCode } from '../../../support/errors.js';
import { runtimeFolder } from '../protocol.js';

export function archives(): typeof import('../archive.guest.js') {
  return require(`${runtimeFolder}/archive.cjs`);
}

export function removePaths(paths: string[]): void {
  for (const path of paths) {
    try {
      rmSync(path, { recursive: true, force: true });
    } catch (error) {
      if (hasErrorCode(error, 'ENOTDIR')) continue;
      if (!hasErrorCode(error, 'EACCES')) throw error;
      unlock(path);
      rmSync(path, { recursive: true, force: true });
    }
  }
}

/** A machine's root is bound by permissions, and Go's module cache is read-only. */
function unlock(path: string): void {
  if (!lstatSync(path).isDirectory()) return;
  chmodSync(path, 0o755);
  for (const name of readdirSync(path)) unlock(join(path, name));
}

/** Without a mode, a file that is replaced keeps its own. */
export async function writeFile(path: string, mode: number | undefined, content: Readable): Promise<void> {
  makeFolder(dirname(path));
  const old = lstatSync(path, { throwIfNoEntry: false });
  if (old) rmSync(path, { recursive: true });
  const fd = openSync(path, 'wx');
  try {
    fchmodSync(fd, mode ?? (old?.isFile() ? old.mode : 0o644));
    for await (const chunk of content.iterator({ destroyOnReturn: false })) writeFileSync(fd, chunk);
  } finally {
    closeSync(fd);
  }
}

export function makeFolder(path: string): void {
  if (path !== '/') makeFolder(dirname(path));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path);
  mkdirSync(path);
}
