import { spawnSync } from 'node:child_process';
import { constants, openSync, readSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { systemPath } from '../../../support/guest-paths.js';

export interface Output {
  fd: number;
  stream: Readable;
}

interface Pipe {
  readFd: number;
  writeFd: number;
}

const maxPipeBytes = 1024 * 1024;
const sparePipes: Pipe[] = [];
let pipesMade = 0;

/** A true pipe. Node's own are sockets, on which `echo > /dev/stdout` fails. */
export function takePipe(): Pipe {
  const spare = sparePipes.pop();
  if (spare) return spare;
  const names = Array.from({ length: pipesMade === 0 ? 3 : 32 }, () => `/dev/shm/.twin-${pipesMade++}`);
  const made = spawnSync('mkfifo', names, { env: { PATH: systemPath.join(':') }, stdio: 'ignore' });
  if (made.status !== 0) throw made.error ?? new Error('no pipe could be made in /dev/shm');
  for (const name of names) {
    const readFd = openSync(name, constants.O_RDONLY | constants.O_NONBLOCK);
    sparePipes.push({ readFd, writeFd: openSync(name, constants.O_WRONLY) });
    unlinkSync(name);
  }
  return takePipe();
}

export function outputOf(pipe: Pipe): Output {
  return { fd: pipe.readFd, stream: new Socket({ fd: pipe.readFd, writable: false }) };
}

/**
 * Copies a command's output. Call the returned function once the command has exited: it takes what is
 * left without waiting for processes that hold the pipe open, whose later output is dropped.
 */
export function forward({ fd, stream }: Output, target: Writable): () => void {
  stream.on('error', () => {}).pipe(target, { end: false });
  return () => {
    stream.unpipe(target);
    for (let chunk = stream.read(); chunk; chunk = stream.read()) target.write(chunk);
    for (let total = 0; total <= maxPipeBytes && !stream.destroyed; ) {
      const chunk = readReady(fd);
      if (chunk.length === 0) break;
      target.write(chunk);
      total += chunk.length;
    }
    stream.resume();
  };
}

function readReady(fd: number): Buffer {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  try {
    return buffer.subarray(0, readSync(fd, buffer));
  } catch {
    // EAGAIN from an empty pipe, or EIO from a terminal that nothing holds.
    return Buffer.alloc(0);
  }
}
