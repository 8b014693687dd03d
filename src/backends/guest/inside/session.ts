import { Writable } from 'node:stream';
import type { TerminalSize } from '../../backend.js';
import type { Channel } from '../channels.js';
import type { Exit, Launch } from '../protocol.js';
import { beginUse } from './idle.js';
import { launchWith } from './launch.js';
import { forward } from './output.js';
import { type Pty, startOnPty } from './pty.js';

const screenBytes = 128 * 1024;
/** A viewer this far behind the fastest one is dropped, so that it cannot hold the others up. */
const maxLagBytes = 8 * 1024 * 1024;

/** Shown again, these would make the viewer's terminal type its answers into the shell. */
const questions = /\x1b\[[>=?]?\d{0,4}(?:[cn]|\$p)/g;

let current: Session | undefined;

/** Shows the machine's terminal session on a channel, whose messages are new sizes. */
export async function joinSession(launch: Launch, size: TerminalSize, viewer: Channel): Promise<Exit> {
  viewer.once('close', beginUse());
  current ??= new Session(launchWith(launch, (complete) => startOnPty(complete, size)));
  return current.show(viewer, size);
}

class Session {
  private readonly viewers = new Map<Channel, TerminalSize>();
  private readonly ended: Promise<Exit>;
  private recent: Buffer[] = [];
  private recentBytes = 0;
  private resumeOutput: (() => void) | undefined;

  constructor(private readonly pty: Pty) {
    const screen = new Writable({ write: (chunk, _encoding, done) => this.broadcast(chunk, done) });
    const flush = forward(pty.output, screen);
    pty.input.setMaxListeners(0);
    this.ended = pty.exited.then(async (exit) => {
      current = undefined;
      flush();
      await new Promise((resolve) => screen.end(resolve));
      pty.output.stream.destroy();
      return exit;
    });
  }

  show(viewer: Channel, size: TerminalSize): Promise<Exit> {
    const resize = (wanted: TerminalSize): void => {
      this.viewers.set(viewer, wanted);
      this.fit();
    };
    viewer.on('message', resize).on('drain', () => this.release());
    viewer.once('close', () => {
      this.viewers.delete(viewer);
      this.fit();
      this.release();
    });
    viewer.pipe(this.pty.input, { end: false });
    if (this.recentBytes > 0) {
      viewer.write(Buffer.concat(this.recent).toString('latin1').replace(questions, ''), 'latin1');
      // A full-screen program paints itself again only when it sees another size.
      this.pty.resize({ ...size, rows: size.rows + 1 });
      this.viewers.set(viewer, size);
      setTimeout(() => this.fit(), 30);
    } else resize(size);
    this.release();
    return this.ended;
  }

  /** The session is as large as fits every viewer. */
  private fit(): void {
    const sizes = [...this.viewers.values()];
    if (sizes.length === 0) return;
    const least = (side: keyof TerminalSize): number => Math.min(...sizes.map((size) => size[side]));
    this.pty.resize({ columns: least('columns'), rows: least('rows') });
  }

  private broadcast(chunk: Buffer, done: () => void): void {
    this.remember(chunk);
    this.resumeOutput = done;
    let ready = this.viewers.size === 0;
    for (const viewer of this.viewers.keys()) {
      if (viewer.write(chunk)) ready = true;
      else if (viewer.writableLength > maxLagBytes) viewer.destroy();
    }
    if (ready) this.release();
  }

  private release(): void {
    const resume = this.resumeOutput;
    this.resumeOutput = undefined;
    resume?.();
  }

  private remember(chunk: Buffer): void {
    this.recent.push(chunk);
    this.recentBytes += chunk.length;
    if (this.recentBytes < 2 * screenBytes) return;
    const tail = Buffer.concat(this.recent).subarray(-screenBytes);
    // A cut at a line's start splits neither a character nor an escape sequence.
    const lines = tail.subarray(tail.indexOf('\n') + 1);
    this.recent = [lines];
    this.recentBytes = lines.length;
  }
}
