import { constants, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { ask } from '../ask.js';

/**
 * Pipes for stdout and stderr, or none where Node's own will have to do. Those are sockets, on which
 * Linux fails `echo > /dev/stderr`.
 */
export async function openRealPipes(): Promise<{ reader: Readable; writer: number }[]> {
  if (process.platform !== 'linux') return [];
  const pipes = await withNamedPipes(['stdout', 'stderr'], (paths) =>
    paths.map((path) => {
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
    }),
  );
  return pipes ?? [];
}

/** The pipes have names only while `open` runs. Null where none can be made. */
export async function withNamedPipes<T>(names: string[], open: (paths: string[]) => T): Promise<T | null> {
  const folder = await mkdtemp(join(tmpdir(), 'twin-pipes-')).catch(() => null);
  if (!folder) return null;
  try {
    const paths = names.map((name) => join(folder, name));
    return (await ask(['mkfifo', ...paths])).exitCode === 0 ? open(paths) : null;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
