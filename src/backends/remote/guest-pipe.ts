import { Duplex } from 'node:stream';
import { printable } from '../../support/printable.js';
import { type ConnectionOptions, GuestConnection } from '../guest/connection.js';

interface Transport {
  send(chunk: Buffer, done: (error?: Error | null) => void): void;
  close(): void;
  /** Whether the transport keeps this process running. */
  hold(held: boolean): void;
}

/** A program in a container: its standard input and output, and the end of its standard error. */
export class GuestPipe extends Duplex {
  complaint = '';

  constructor(readonly transport: Transport) {
    super();
    this.on('error', () => {});
  }

  complain(text: Buffer | string): void {
    this.complaint = (this.complaint + text).slice(-2000);
  }

  /** Why the program ended, as far as it said. */
  reason(): string {
    const said = printable(this.complaint).trim();
    if (/^Killed$|exit code 137/m.test(said)) return 'it was stopped, or ran out of memory';
    const line = /^\w*Error: .*/m.exec(said)?.[0] ?? said.split('\n')[0];
    return line?.replace(/^twin: /, '').slice(0, 300) || 'its connection closed';
  }

  /** For a pipe whose program is the agent. */
  connect(id: string, options: ConnectionOptions): GuestConnection {
    const connection = new GuestConnection(id, this, options);
    this.prependListener('end', () => connection.disconnect(this.reason()));
    if (this.readableEnded || this.destroyed) connection.disconnect(this.reason());
    return connection;
  }

  /** For a pipe whose program is `attachCommand`. */
  attach(id: string, serve: ConnectionOptions['serve']): Promise<GuestConnection> {
    return this.connect(id, { serve, onBusy: (busy) => this.transport.hold(busy) }).start();
  }

  /** For a pipe whose program prints a little and ends: both its streams. */
  async said(): Promise<string> {
    let output = '';
    for await (const chunk of this) output = (output + chunk).slice(-64_000);
    return `${output}\n${this.complaint}`;
  }

  override _read(): void {}

  // A failed write is not reported: the transport then ends, after whatever the program last said.
  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.transport.send(chunk, () => done());
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.transport.close();
    done(error);
  }
}
