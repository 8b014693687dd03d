import { type Duplex, PassThrough, Readable } from 'node:stream';
import { messageOf, TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { recordOf } from '../../support/shapes.js';
import type {
  AttachedMachine,
  Command,
  CommandResult,
  DownloadOptions,
  EditsAtStop,
  ForkSpec,
  NetworkPolicy,
  Terminal,
  Upload,
  Viewer,
} from '../backend.js';
import { machineLimits } from '../limits.js';
import { type Channel, Multiplexer, resultOf } from './channels.js';
import type { HostRequest, Launch, Limit } from './protocol.js';
import { runOn } from './run.js';
import { terminalOn } from './terminal.js';
import { carryTraffic, type Traffic } from './traffic.js';

/** A machine that takes longer than this over one small request is given up. */
const patienceMs = 60_000;
const transferMs = 15 * 60_000;
const filesAtOnce = 64;
const pathsAtOnce = 2000;

export interface ConnectionOptions {
  /** Carries the machine's traffic under this policy. */
  serve?: NetworkPolicy;
  /** Called with whether any request is open, so that an idle connection can let the process exit. */
  onBusy?: (busy: boolean) => void;
  /** The limit that the machine is at, if any. Asked after a command has failed. */
  limitReached?: () => Limit | undefined;
}

/** The host's end of the stream to a machine's agent. Whatever comes up that stream may be forged. */
export class GuestConnection implements AttachedMachine {
  readonly closed: Promise<void>;
  readonly outputLimit = machineLimits().outputBytes;
  /** One function for each running command, to tell it that the machine went over a limit. */
  readonly onExceeded = new Set<(limit: Limit) => void>();
  /** A limit that struck between commands. It killed their services, so the next command reports it. */
  unreportedLimit: Limit | undefined;
  private readonly multiplexer: Multiplexer;
  private traffic: Traffic | undefined;

  constructor(
    readonly id: string,
    stream: Duplex,
    readonly options: ConnectionOptions = {},
  ) {
    this.multiplexer = new Multiplexer(stream, 'host');
    if (options.onBusy) this.multiplexer.onBusy = options.onBusy;
    this.closed = this.multiplexer.closed.then(() => {});
  }

  /** Resolves once the agent answers. Call it before anything else. */
  async start(purpose?: ForkSpec['purpose']): Promise<this> {
    if (this.options.serve) {
      this.traffic = await carryTraffic(this.options.serve, purpose === 'build');
      this.multiplexer.onChannel = this.traffic.accept;
    }
    await this.call(this.traffic?.request ?? { op: 'ping' });
    return this;
  }

  run(command: Command): Promise<CommandResult> {
    return runOn(this, command);
  }

  async upload({ remove = [], archive, files = [] }: Upload): Promise<void> {
    for (const paths of batches(remove, pathsAtOnce))
      await this.call({ op: 'remove', paths }, Buffer.alloc(0));
    if (archive) await this.call({ op: 'unpack', into: archive.into }, archive.tar);
    for (const batch of batches(files, filesAtOnce)) {
      await Promise.all(
        batch.map(({ path, content, mode }) => this.call({ op: 'write', path, mode }, Buffer.from(content))),
      );
    }
  }

  download(paths: string[], options?: DownloadOptions): Readable {
    const channel = this.open({ op: 'pack', paths, ...options });
    const archive = new PassThrough().once('close', () => channel.destroy());
    channel.pipe(archive, { end: false });
    this.within(transferMs, channel).then(
      () => archive.end(),
      (error) => archive.destroy(error),
    );
    return archive;
  }

  refusedHosts(): string[] {
    return this.traffic?.refusedHosts() ?? [];
  }

  openTerminal(launch: Launch, viewer: Viewer): Terminal {
    return terminalOn(this.multiplexer, launch, viewer);
  }

  announceStop(edits: EditsAtStop): Promise<void> {
    return this.call({ op: 'announce-stop', edits });
  }

  async untilIdle(onUsed: () => void): Promise<void> {
    await this.answerTo(this.open({ op: 'until-idle' }).on('message', onUsed));
  }

  /** Kills whatever runs on the machine. The commands that this ends report the limit. */
  exceed(limit: Limit): void {
    if (this.onExceeded.size === 0) this.unreportedLimit = limit;
    for (const tell of this.onExceeded) tell(limit);
    this.call({ op: 'kill-all', exceeded: limit }).catch(() => {});
  }

  disconnect(reason?: string): void {
    this.multiplexer.close(new Error(reason ?? 'it was stopped'));
  }

  open(request: HostRequest): Channel {
    return this.multiplexer.open(request);
  }

  async call(request: HostRequest, body?: Readable | Buffer): Promise<void> {
    const channel = this.open(request);
    const answered = this.within(body ? transferMs : patienceMs, channel);
    if (!(body instanceof Readable)) {
      channel.end(body);
      await answered;
      return;
    }
    const unreadable = new Promise((_resolve, reject) => body.once('error', reject).pipe(channel));
    await Promise.race([answered, unreadable]).finally(() => {
      channel.destroy();
      body.resume();
    });
  }

  /** The result that a channel ends with. Throws what the agent reports, or `machine-lost`. */
  async answerTo(channel: Channel): Promise<unknown> {
    const result = await resultOf(channel).catch((cause) => {
      throw this.lost(messageOf(cause));
    });
    const { error, code } = recordOf(result);
    if (typeof error !== 'string') return result;
    const full = code === 'ENOSPC' || code === 'EDQUOT';
    throw new TwinError(full ? 'disk-full' : 'machine-error', `machine ${this.id}: ${printable(error)}`, {
      hint: full ? 'Free some disk space, for example with `twin cache prune`.' : undefined,
    });
  }

  lost(why: string): TwinError {
    return new TwinError('machine-lost', `machine ${this.id} was lost: ${why}`, {
      hint: 'Run the command again. If it happens again, `twin doctor` checks the backend.',
    });
  }

  private within(ms: number, channel: Channel): Promise<unknown> {
    const timer = setTimeout(() => this.disconnect('it did not answer'), ms);
    return this.answerTo(channel).finally(() => clearTimeout(timer));
  }
}

function* batches<T>(items: T[], size: number): Generator<T[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
