import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { closeCodes, heartbeatMs, type PageMessage, type Size, stopCodes } from './protocol.js';

const maxMissedPings = 15;
const maxUndrawnBytes = 512 * 1024;

/** One viewer's side of a terminal session. Destroying the stream detaches; it ends with the session. */
interface Attachment {
  stream: Duplex;
  resize(size: Size): void;
  stopped(): keyof typeof stopCodes | undefined;
}

export type Attach = (size: Size) => Promise<Attachment>;

/** Joins a socket to the session, until either ends. */
export function showSession(socket: WebSocket, attach: Attach): void {
  let attached: Promise<Attachment> | undefined;
  let undrawn = 0;
  const fail = (): void => socket.close(closeCodes.noSession);
  const whenAttached = (use: (attachment: Attachment) => void): void => void attached?.then(use).catch(fail);

  function forwardOutput({ stream, stopped }: Attachment): void {
    stream.on('data', (chunk: Buffer) => {
      undrawn += chunk.length;
      socket.send(chunk);
      if (Math.max(undrawn, socket.bufferedAmount) > maxUndrawnBytes) stream.pause();
    });
    stream.on('drain', () => socket.resume());
    stream.once('end', () => {
      const edits = stopped();
      socket.close(edits ? stopCodes[edits] : closeCodes.sessionEnded);
    });
    stream.on('error', fail).once('close', fail);
  }

  function obey(message: PageMessage): void {
    if ('drawn' in message) {
      undrawn -= message.drawn;
      if (undrawn <= maxUndrawnBytes) whenAttached(({ stream }) => stream.resume());
    } else if (attached) whenAttached(({ resize }) => resize(message));
    else {
      attached = attach(message);
      whenAttached(forwardOutput);
    }
  }

  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) return whenAttached(({ stream }) => stream.write(data) || socket.pause());
    const message = parseMessage(data.toString());
    if (message) obey(message);
    else socket.close(closeCodes.badMessage);
  });
  socket.on('error', () => socket.terminate());
  socket.once('close', () => whenAttached(({ stream }) => stream.destroy()));
  keepAlive(socket);
}

/** A viewer that has vanished must not keep the machine from going idle. A page's script sees no pings. */
function keepAlive(socket: WebSocket): void {
  let missed = 0;
  const timer = setInterval(() => {
    if (missed++ >= maxMissedPings) return socket.terminate();
    socket.ping();
    socket.send('');
  }, heartbeatMs);
  socket.on('pong', () => {
    missed = 0;
  });
  socket.once('close', () => clearInterval(timer));
}

function parseMessage(text: string): PageMessage | null {
  const isCount = (value: number): boolean => Number.isInteger(value) && value > 0;
  try {
    const { drawn, columns, rows } = JSON.parse(text);
    if (isCount(drawn)) return { drawn };
    return isCount(columns) && isCount(rows) ? { columns, rows } : null;
  } catch {
    return null;
  }
}
