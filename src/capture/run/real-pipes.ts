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
  const folder = await mkdtemp(join(tmpdir(), 'twin-pipes-')).catch(() => null);
  if (!folder) return [];
  try {
    const paths = [join(folder, 'stdout'), join(folder, 'stderr')];
    if ((await ask(['mkfifo', ...paths])).exitCode !== 0) return [];
    return paths.map((path) => {
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
