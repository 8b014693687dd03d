import { once } from 'node:events';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { EditsAtStop, TerminalSize, Viewer } from '../../backend.js';
import type { Channel } from '../channels.js';
import { type Launch, runtimeFolder, type SessionEnd } from '../protocol.js';
import type { Painter, Screen } from '../screen/screen.guest.js';
import { beginUse } from './idle.js';
import { launchWith } from './launch.js';
import { forward } from './output.js';
import { type Pty, startOnPty } from './pty.js';

const frameMs = 8;
const farewellMs = 3000;
/** A program that asks and never reads gets no more answers than this. */
const maxUnreadBytes = 1024 * 1024;

let current: Session | undefined;

/** Shows the machine's terminal session on a channel, whose messages are new sizes of the viewer's window. */
export async function joinSession(launch: Launch, viewer: Viewer, channel: Channel): Promise<SessionEnd> {
  channel.once('close', beginUse());
  current ??= new Session(launch, viewer.size);
  return current.show(channel, viewer);
}

/** Tells the viewers that the machine is stopping, and waits a moment for them to leave. */
export async function announceStop(edits: EditsAtStop): Promise<void> {
  await Promise.race([current?.dismiss({ stopped: edits }), sleep(farewellMs)]);
}

function emulator(): typeof import('../screen/screen.guest.js') {
  return require(`${runtimeFolder}/screen.cjs`);
}

/** A shell and its screen. A slow viewer skips frames, and so holds up neither the shell nor the others. */
class Session {
  private readonly viewers = new Map<Channel, { painter: Painter; end(how: SessionEnd): void }>();
  private readonly screen: Screen;
  private readonly pty: Pty;
  private nextFrame: NodeJS.Timeout | undefined;

  constructor(launch: Launch, size: TerminalSize) {
    this.screen = new (emulator().Screen)(size, (answer) => {
      if (this.pty.input.writableLength < maxUnreadBytes) this.pty.input.write(answer);
    });
    this.pty = launchWith(launch, (complete) => startOnPty(complete, size));
    this.pty.input.setMaxListeners(0);
    const output = new Writable({
      writev: (chunks, done) =>
        this.screen.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), () => {
          this.paintSoon();
          done();
        }),
    });
    const flush = forward(this.pty.output, output);
    this.pty.exited.then(async (exit) => {
      current = undefined;
      flush();
      await new Promise((resolve) => output.end(resolve));
      this.pty.output.stream.destroy();
      this.dismiss(exit);
      this.screen.dispose();
    });
  }

  show(channel: Channel, viewer: Viewer): Promise<SessionEnd> {
    const painter = new (emulator().Painter)(this.screen, viewer);
    channel.on('drain', () => this.paintSoon());
    channel.on('message', (size: TerminalSize) => {
      painter.resizeWindow(size);
      this.fit();
    });
    channel.once('close', () => {
      if (this.viewers.delete(channel)) painter.dispose();
      this.fit();
    });
    channel.pipe(this.pty.input, { end: false });
    channel.once('data', () => {
      painter.hint = undefined;
    });
    return new Promise((end) => {
      this.viewers.set(channel, { painter, end });
      this.fit();
    });
  }

  /** Sends each viewer the last screen and the reason. Resolves once they have all left. */
  dismiss(how: SessionEnd): Promise<unknown> {
    const leaving = [...this.viewers].map(([channel, { painter, end }]) => {
      painter.hint = undefined;
      channel.write(painter.paint());
      painter.dispose();
      end(how);
      return once(channel, 'close');
    });
    this.viewers.clear();
    return Promise.allSettled(leaving);
  }

  /** The session is as large as fits every viewer. */
  private fit(): void {
    const windows = [...this.viewers.values()].map(({ painter }) => painter.windowSize);
    if (windows.length === 0) return;
    const least = (side: keyof TerminalSize): number => Math.min(...windows.map((window) => window[side]));
    const size = { columns: least('columns'), rows: least('rows') };
    if (size.columns !== this.screen.size.columns || size.rows !== this.screen.size.rows) {
      this.screen.resize(size);
      this.pty.resize(size);
    }
    this.paintSoon();
  }

  private paintSoon(): void {
    this.nextFrame ??= setTimeout(() => {
      this.nextFrame = undefined;
      for (const [channel, { painter }] of this.viewers) {
        if (!channel.writableNeedDrain) channel.write(painter.paint());
      }
    }, frameMs);
  }
}
