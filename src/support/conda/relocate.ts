import { chmod, readdir, readFile, readlink, rm, stat, symlink, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Makes an installed prefix work at another path, no longer than its own.
 * conda cannot install for another path, so this serves all three clients.
 */
export async function relocate(prefix: string, target: string, folder = prefix): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await relocate(prefix, target, path);
    else if (entry.isSymbolicLink()) await relocateLink(path, prefix, target);
    else await relocateFile(path, prefix, target);
  }
}

async function relocateLink(path: string, prefix: string, target: string): Promise<void> {
  const destination = await readlink(path);
  if (!destination.startsWith(prefix)) return;
  await rm(path);
  await symlink(target + destination.slice(prefix.length), path);
}

async function relocateFile(path: string, prefix: string, target: string): Promise<void> {
  // Python stores a path with its length, and corrects it on import.
  if (path.endsWith('.pyc')) return;
  const content = await readFile(path);
  if (!content.includes(prefix)) return;
  const { mode, atime, mtime } = await stat(path);
  await chmod(path, mode | 0o200);
  await writeFile(path, withPrefix(content, prefix, target));
  await utimes(path, atime, mtime);
}

/** In a binary file each string keeps its place, and is padded with zero bytes. */
export function withPrefix(content: Buffer, prefix: string, target: string): Buffer {
  if (!content.includes(0)) return replaceAll(content, prefix, target);
  for (let start = content.indexOf(prefix); start !== -1; ) {
    const terminator = content.indexOf(0, start);
    const end = terminator === -1 ? content.length : terminator;
    const moved = replaceAll(content.subarray(start, end), prefix, target);
    moved.copy(content.fill(0, start, end), start);
    start = content.indexOf(prefix, end);
  }
  return content;
}

function replaceAll(content: Buffer, from: string, to: string): Buffer {
  const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');
  return Buffer.from(content.toString('latin1').split(bytesOf(from)).join(bytesOf(to)), 'latin1');
}
