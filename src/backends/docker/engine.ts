import type { Socket } from 'node:net';
import Docker from 'dockerode';
import { hasErrorCode, messageOf, TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { recordOf } from '../../support/shapes.js';
import { GuestPipe } from '../remote/guest-pipe.js';
import { inTime } from '../remote/in-time.js';
import { agentFor } from './dial.js';
import { findEndpoint } from './endpoint.js';

const startHint = 'Start Docker or `podman system service`, or set DOCKER_HOST.';
const frameHeaderBytes = 8;

/** For requests that move a whole layer. */
export const slowMs = 30 * 60_000;

interface Patience {
  ms?: number;
  signal?: AbortSignal;
}

/** A Docker or Podman engine. Its failures are `TwinError`s. */
export class Engine {
  readonly address: string;
  readonly docker: Docker;

  constructor() {
    const endpoint = findEndpoint();
    if (!endpoint) throw new TwinError('no-engine', 'no container engine was found', { hint: startHint });
    this.address = endpoint.address;
    const options = { protocol: 'http' as const, host: 'docker', port: 80, agent: agentFor(endpoint) };
    this.docker = new Docker(options);
  }

  /** `doing` completes "could not". A refusal has the code `engine-<HTTP status>`. */
  ask<T>(
    doing: string,
    request: (abortSignal: AbortSignal) => Promise<T>,
    patience: Patience = {},
  ): Promise<T> {
    return inTime(request, patience.ms ?? 120_000, patience.signal).catch((cause) => {
      patience.signal?.throwIfAborted();
      throw cause instanceof TwinError ? cause : this.explain(doing, cause);
    });
  }

  /** Posts to a path that answers with a program's streams. */
  async pipeTo(path: string, body?: object): Promise<GuestPipe> {
    // The library's own `attach` sends its options as a body, which then lands in standard input.
    const request = {
      path,
      method: 'POST',
      hijack: true,
      isStream: true,
      statusCodes: { 404: 'no such container', 409: 'not running', 500: 'server error' },
      headers: { 'Content-Type': 'application/json' },
      file: Buffer.from(body ? JSON.stringify(body) : ''),
    };
    return this.ask(
      'connect to a container',
      (abortSignal) =>
        new Promise((resolve, reject) => {
          this.docker.modem.dial({ ...request, abortSignal }, (error, socket) =>
            error ? reject(error) : resolve(pipeOver(socket as Socket)),
          );
        }),
    );
  }

  private explain(doing: string, cause: unknown): TwinError {
    const { statusCode } = recordOf(cause);
    const said = printable(messageOf(cause))
      .replace(/^\(HTTP code \d+\) [^-]*- /, '')
      .trim();
    if (statusCode) {
      const hint = /no space left/i.test(said)
        ? 'Free some of its disk, as with `twin cache prune`.'
        : undefined;
      return new TwinError(`engine-${statusCode}`, `the container engine could not ${doing}: ${said}`, {
        hint,
        cause,
      });
    }
    const hint = hasErrorCode(cause, 'EACCES')
      ? 'Join the group that owns its socket, or run it rootless.'
      : startHint;
    return new TwinError('no-engine', `the container engine at ${this.address} does not answer (${said})`, {
      hint,
      cause,
    });
  }
}

/** For `catch`: null for something that the engine does not have. */
export function ifMissing(error: unknown): null {
  if (hasErrorCode(error, 'engine-404')) return null;
  throw error;
}

/** Output comes in frames: the stream's number, three zeros and a length. */
function pipeOver(socket: Socket): GuestPipe {
  const pipe = new GuestPipe({
    send: (chunk, done) => socket.write(chunk, done),
    close: () => socket.destroy(),
    hold: (held) => (held ? socket.ref() : socket.unref()),
  });
  let unread: Buffer = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    while (unread.length >= frameHeaderBytes) {
      const end = frameHeaderBytes + unread.readUInt32BE(4);
      if (unread.length < end) break;
      const payload = unread.subarray(frameHeaderBytes, end);
      if (unread[0] === 1) pipe.push(payload);
      else pipe.complain(payload);
      unread = unread.subarray(end);
    }
  });
  socket.on('end', () => socket.destroy());
  socket.on('error', () => {}).on('close', () => pipe.push(null));
  return pipe;
}
