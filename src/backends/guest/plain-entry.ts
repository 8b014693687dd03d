import type { Stats } from 'node:fs';
import type { ReadEntry } from 'tar';

/** A filter for tar's `create`. The library can stall for good on hard links, so each is packed as a file of its own. */
export function asPlainEntry(_path: string, stat: Stats | ReadEntry): boolean {
  if (!('isFile' in stat)) return true;
  stat.nlink = 1;
  return stat.isFile() || stat.isDirectory() || stat.isSymbolicLink();
}
