import { readSync } from 'node:fs';
import type { IPty } from '@lydell/node-pty';

/**
 * Hands over all that a terminal's command writes. When the command exits with output still waiting, Node
 * takes the first short read for the end, so the rest is read here before the terminal closes.
 */
export function onAllOutput(terminal: IPty, onOutput: (chunk: Buffer) => void): void {
  terminal.onData((data) => onOutput(Buffer.from(data)));
  const unix = terminal as IPty & { fd: number; on(event: 'end', listener: () => void): void };
  if (process.platform === 'win32') return;
  unix.on('end', () => {
    for (let chunk = readWaiting(unix.fd); chunk.length > 0; chunk = readWaiting(unix.fd)) onOutput(chunk);
  });
}

function readWaiting(fd: number): Buffer {
  const buffer = Buffer.alloc(65_536);
  try {
    return buffer.subarray(0, readSync(fd, buffer));
  } catch {
    // EIO is how a terminal says that nothing is left.
    return Buffer.alloc(0);
  }
}
