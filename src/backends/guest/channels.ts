import { Duplex } from 'node:stream';

// A frame is a kind (1 byte), a channel (4), a length (4) and that many bytes.
export const frameKinds = { open: 1, data: 2, credit: 3, message: 4, end: 5, reset: 6 } as const;
const headerBytes = 9;
const chunkBytes = 64 * 1024;
/** How much a side may send on a channel before the other has read it. */
const windowBytes = 512 * 1024;
/** Each frame is charged this on top of its bytes, so that tiny ones cannot fill the memory. */
const frameCost = 256;
const maxChannels = 1024;
const maxUnsentBytes = 64 * 1024 * 1024;

type Send = (kind: number, payload?: Buffer) => void;

/** Many channels over one byte stream. A peer that breaks a rule loses the whole stream. */
export class Multiplexer {
  onChannel: (request: unknown, channel: Channel) => void = (_request, channel) => channel.destroy();
  /** Called when the first channel opens and when the last one closes. */
  onBusy: (busy: boolean) => void = () => {};
  /** Resolves with the reason. */
  readonly closed: Promise<Error>;
  private readonly channels = new Map<number, Channel>();
  private unread: Buffer = Buffer.alloc(0);
  private nextId: number;
  private failure: Error | undefined;
  private announceClosed: (reason: Error) => void = () => {};

  constructor(
    private readonly stream: Duplex,
    private readonly side: 'host' | 'guest',
  ) {
    this.nextId = side === 'host' ? 1 : 2;
    this.closed = new Promise((resolve) => {
      this.announceClosed = resolve;
    });
    stream.on('data', (chunk: Buffer) => {
      try {
        this.receive(chunk);
      } catch (error) {
        this.close(new Error('it broke the protocol', { cause: error }));
      }
    });
    for (const event of ['end', 'close', 'error']) stream.on(event, () => this.close());
  }

  open(request: unknown): Channel {
    const channel = this.add(this.nextId);
    this.nextId += 2;
    this.send(frameKinds.open, channel.id, encode(request));
    if (this.failure) channel.destroy(this.failure);
    return channel;
  }

  channel(id: number): Channel | undefined {
    return this.channels.get(id);
  }

  close(reason = new Error('its connection closed')): void {
    if (this.failure) return;
    this.failure = reason;
    for (const channel of this.channels.values()) channel.abandon(reason);
    this.stream.destroy();
    this.announceClosed(reason);
  }

  private add(id: number): Channel {
    const channel = new Channel(id, (kind, payload) => this.send(kind, id, payload));
    this.channels.set(id, channel);
    if (this.channels.size === 1) this.onBusy(true);
    channel.once('close', () => {
      this.channels.delete(id);
      if (this.channels.size === 0) this.onBusy(false);
    });
    return channel;
  }

  private send(kind: number, id: number, payload?: Buffer): void {
    if (this.failure) return;
    this.stream.write(frame(kind, id, payload));
    if (this.stream.writableLength > maxUnsentBytes) this.close(new Error('it stopped reading'));
  }

  private receive(chunk: Buffer): void {
    const maxPayload = this.side === 'host' ? chunkBytes : maxUnsentBytes;
    let bytes = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
    while (bytes.length >= headerBytes && !this.failure) {
      const length = bytes.readUInt32BE(5);
      if (length > maxPayload) throw new Error('a frame is too large');
      if (bytes.length < headerBytes + length) break;
      const payload = bytes.subarray(headerBytes, headerBytes + length);
      this.dispatch(bytes.readUInt8(0), bytes.readUInt32BE(1), payload);
      bytes = bytes.subarray(headerBytes + length);
    }
    this.unread = bytes;
  }

  private dispatch(kind: number, id: number, payload: Buffer): void {
    if (kind < frameKinds.open || kind > frameKinds.reset) throw new Error('a frame is of no known kind');
    if (kind !== frameKinds.open) {
      this.channels.get(id)?.receive(kind, payload);
      return;
    }
    if (id % 2 === this.nextId % 2 || this.channels.has(id)) throw new Error('a channel id is taken');
    const request = decode(payload);
    if (this.channels.size >= maxChannels) this.send(frameKinds.reset, id);
    else this.onChannel(request, this.add(id));
  }
}

/** A stream with back-pressure of its own. It also emits `message`, and its end can carry a result. */
export class Channel extends Duplex {
  /** What the other side passed to `finish`. */
  result: unknown;
  private ownResult: unknown = null;
  private credit = windowBytes;
  private uncredited = 0;
  private resumeWrite: (() => void) | undefined;
  private peerEnded = false;

  constructor(
    readonly id: number,
    private readonly send: Send,
  ) {
    super();
    // The peer can reset a channel at any time, which must not be an uncaught error.
    this.on('error', () => {});
  }

  tell(message: unknown): void {
    if (!this.destroyed) this.send(frameKinds.message, encode(message));
  }

  finish(result: unknown): void {
    this.ownResult = result;
    this.end();
    this.resume();
  }

  receive(kind: number, payload: Buffer): void {
    if (kind === frameKinds.credit) {
      this.credit = Math.min(windowBytes, this.credit + payload.readUInt32BE(0));
      this.resumeWrite?.();
    } else if (kind === frameKinds.message) this.emit('message', decode(payload));
    else if (kind === frameKinds.reset) this.abandon(new Error('it dropped a request'));
    else if (this.peerEnded) throw new Error('a frame came after the end');
    else if (kind === frameKinds.end) {
      this.result = decode(payload);
      this.peerEnded = true;
      this.push(null);
    } else {
      if (payload.length === 0) throw new Error('a frame is empty');
      this.uncredited += payload.length + frameCost;
      if (this.uncredited > windowBytes) throw new Error('more was sent than was asked for');
      // A copy, so that one unread byte cannot hold on to a whole chunk of the stream.
      this.push(Buffer.from(payload));
    }
  }

  /** The peer is gone. What it sent in full can still be read. */
  abandon(reason: Error): void {
    if (!this.peerEnded) this.destroy(reason);
    else if (this.readableEnded) this.destroy();
    else this.once('end', () => this.destroy());
  }

  override _read(): void {
    if (this.uncredited < windowBytes / 4) return;
    const payload = Buffer.alloc(4);
    payload.writeUInt32BE(this.uncredited);
    this.uncredited = 0;
    this.send(frameKinds.credit, payload);
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    let rest = chunk;
    this.resumeWrite = () => {
      while (rest.length > 0 && this.credit > frameCost) {
        const part = rest.subarray(0, Math.min(this.credit - frameCost, chunkBytes));
        rest = rest.subarray(part.length);
        this.credit -= part.length + frameCost;
        this.send(frameKinds.data, part);
      }
      if (rest.length > 0) return;
      this.resumeWrite = undefined;
      done();
    };
    this.resumeWrite();
  }

  override _final(done: () => void): void {
    this.send(frameKinds.end, encode(this.ownResult));
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.peerEnded || !this.writableFinished) this.send(frameKinds.reset);
    done(error);
  }
}

export function frame(kind: number, id: number, payload: Buffer = Buffer.alloc(0)): Buffer {
  const bytes = Buffer.allocUnsafe(headerBytes + payload.length);
  bytes.writeUInt8(kind, 0);
  bytes.writeUInt32BE(id, 1);
  bytes.writeUInt32BE(payload.length, 5);
  payload.copy(bytes, headerBytes);
  return bytes;
}

/** Reads a channel to its end, and returns the result that came with it. */
export function resultOf(channel: Channel): Promise<unknown> {
  return new Promise((resolve, reject) => {
    channel.once('end', () => {
      resolve(channel.result);
      channel.destroy();
    });
    channel.once('close', () => reject(channel.errored ?? new Error('a request was cancelled')));
    channel.resume();
  });
}

/** Carries bytes both ways until both sides have ended or one breaks. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.pipe(to);
    from.on('error', () => {});
    from.once('close', () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy()));
  }
}

function encode(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value ?? null));
}

function decode(payload: Buffer): unknown {
  return JSON.parse(payload.toString());
}
