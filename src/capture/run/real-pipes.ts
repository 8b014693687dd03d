import { constants, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { ask } from '../ask.js';
import { type InputTap, isInputPiped, tapInput } from './input.js';

interface RealPipes {
  /** For stdout and stderr. None where Node's own will do: on Linux those are sockets, which fail `echo > /dev/stderr`. */
  outputs: { reader: Readable; writer: number }[];
  input: InputTap;
}

/** The pipes have names only until they are open. */
export async function openRealPipes(attached: boolean): Promise<RealPipes> {
  const names = [
    ...(process.platform === 'linux' ? ['stdout', 'stderr'] : []),
    ...(attached && isInputPiped() ? ['stdin'] : []),
  ];
  const folder = names.length > 0 ? await mkdtemp(join(tmpdir(), 'twin-pipes-')).catch(() => null) : null;
  try {
    const isMade = folder !== null && (await ask(['mkfifo', ...names], { cwd: folder })).exitCode === 0;
    const pathsOf = (...wanted: string[]): string[] =>
      isMade ? wanted.filter((name) => names.includes(name)).map((name) => join(folder, name)) : [];
    const outputs = pathsOf('stdout', 'stderr').map((path) => {
      const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
    });
    return {
      outputs,
      input: attached ? tapInput(pathsOf('stdin')[0]) : { stdin: 'ignore', end: () => null },
    };
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
