import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Streams } from '../../factors/host.js';

const MAX_BYTES = 64 * 1024;

/** twin's own input, on its way to the command. */
export interface InputTap {
  stdin: number | 'inherit' | 'ignore';
  /** Once the command has ended: what it read. */
  end(): Streams['input'];
}

export function isInputPiped(): boolean {
  const source = fstatSync(0);
  return process.platform !== 'win32' && (source.isFIFO() || source.isSocket());
}

/** `pipe` is a named one to pass piped input through. */
export function tapInput(pipe: string | undefined): InputTap {
  const source = fstatSync(0);
  if (source.isFile() && source.size > 0) {
    const start = Buffer.alloc(Math.min(source.size, MAX_BYTES));
    readSync(0, start, 0, start.length, 0);
    return { stdin: 'inherit', end: () => ({ bytes: start, isWhole: source.size <= MAX_BYTES }) };
  }
  return pipe ? throughPipe(pipe) : { stdin: 'inherit', end: () => null };
}

/** twin keeps a reading end too, to learn how much the command left unread. */
function throughPipe(path: string): InputTap {
  const ownEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = new Socket({ fd: openSync(path, constants.O_WRONLY), readable: false }).on(
    'error',
    () => {},
  );
  const stdin = openSync(path, constants.O_RDONLY);
  const chunks: Buffer[] = [];
  let total = 0;
  process.stdin.on('error', () => writer.end()).pipe(writer);
  process.stdin.on('data', (chunk: Buffer) => {
    if (total <= MAX_BYTES) chunks.push(chunk);
    total += chunk.length;
  });
  return {
    stdin,
    end() {
      process.stdin.destroy();
      const unsent = writer.writableLength;
      writer.destroy();
      const read = total - unsent - unreadIn(ownEnd);
      for (const fd of [ownEnd, stdin]) closeSync(fd);
      if (read <= 0) return null;
      return {
        bytes: Buffer.concat(chunks).subarray(0, Math.min(read, MAX_BYTES)),
        isWhole: read <= MAX_BYTES,
      };
    },
  };
}

function unreadIn(fd: number): number {
  try {
    return readSync(fd, Buffer.alloc(1024 * 1024));
  } catch {
    // It is empty.
    return 0;
  }
}
