import { closeSync, constants as fileFlags, openSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { Writable } from 'node:stream';
import { ReadStream } from 'node:tty';
import { hasErrorCode } from '../../../support/errors.js';
import type { TerminalSize } from '../../backend.js';
import { type Exit, type Launch, runtimeFolder } from '../protocol.js';
import type { Output } from './output.js';

// node-pty's addon is called directly: its wrapper adds variables and can drop a command's last output.
interface Addon {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    columns: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { pid: number; fd: number; pty: string };
  resize(fd: number, columns: number, rows: number): void;
}

export interface Pty {
  pid: number;
  output: Output;
  input: Writable;
  exited: Promise<Exit>;
  resize(size: TerminalSize): void;
}

export function startOnPty({ argv: [file = '', ...args], cwd, env }: Launch, size: TerminalSize): Pty {
  const addon: Addon = require(`${runtimeFolder}/pty.node`);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  let onExit: (code: number, signal: number) => void = () => {};
  const exited = new Promise<Exit>((resolve) => {
    onExit = (code, number) => {
      const signal = Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? null;
      resolve({ exitCode: signal ? null : code, signal });
    };
  });
  const { pid, fd, pty } = addon.fork(
    file,
    args,
    variables,
    cwd,
    size.columns,
    size.rows,
    -1,
    -1,
    true,
    '',
    onExit,
  );
  // Node takes the hang-up for the end of the output, even with some unread. Holding this end delays it.
  const farEnd = openSync(pty, fileFlags.O_RDWR | fileFlags.O_NOCTTY);
  exited.then(() => setImmediate(closeSync, farEnd));
  const stream = new ReadStream(fd);
  // Writing through the stream would block the whole agent whenever the terminal is full.
  const type = (keys: Buffer, done: () => void): void => {
    let rest = keys;
    try {
      while (rest.length > 0 && !stream.destroyed) rest = rest.subarray(writeSync(fd, rest));
      done();
    } catch (error) {
      if (hasErrorCode(error, 'EAGAIN')) setTimeout(type, 10, rest, done);
      else done();
    }
  };
  return {
    pid,
    exited,
    output: { fd, stream },
    input: new Writable({ write: (keys, _encoding, done) => type(keys, done) }),
    resize: ({ columns, rows }) => stream.destroyed || addon.resize(fd, columns, rows),
  };
}
