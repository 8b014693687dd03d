import { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { TwinError } from '../../support/errors.js';
import { systemPath } from '../../support/guest-paths.js';
import { quoted } from './account.js';
import type { Control } from './control.js';

const inputBytes = 2 * 1024 * 1024;
const endOfInput = { base64: '', eof: true };
const scriptMs = 30 * 60_000;

/** Runs one of twin's own scripts as the sandbox's root, and answers its output. Throws unless it succeeds. */
export async function runScript(
  control: Control,
  script: string,
  input: Readable = Readable.from([]),
): Promise<string> {
  const running = new Script(control, script);
  const timer = setTimeout(() => control.close('it did not finish setting up'), scriptMs);
  input.on('error', (error) => running.destroy(error)).pipe(running);
  try {
    const output = await text(running);
    if (running.exitCode === 0) return output;
    const message = `machine ${control.sandbox.id} could not be set up: ${running.complaint()}`;
    const isFull = running.complaint().includes('No space left');
    throw new TwinError('machine-error', message, {
      hint: isFull ? 'The project needs more disk than the sandbox has. Use another backend.' : undefined,
    });
  } finally {
    clearTimeout(timer);
    input.destroy();
  }
}

/** A shell script's standard input and output. The stream ends only after an exit code has come. */
export class Script extends Duplex {
  exitCode: unknown;
  private cmdId: string | undefined;
  private errors = '';
  private isKilled = false;

  constructor(
    private readonly control: Control,
    private readonly script: string,
  ) {
    super({ writableHighWaterMark: inputBytes });
  }

  /** The end of what it wrote on standard error. */
  complaint(): string {
    const { account, sandboxId } = this.control.sandbox;
    return quoted(this.errors, account, sandboxId) || 'it ended without a word';
  }

  override _construct(done: (error?: Error) => void): void {
    const script = `export PATH=${systemPath.join(':')} HOME=/root; umask 022\n${this.script}`;
    this.control.call('cmd.start', { cmd: 'sh', args: ['-ec', script], cwd: '/' }).then(({ cmdId }) => {
      this.cmdId = String(cmdId);
      this.control.follow(this.cmdId, (event) => this.receive(event));
      done();
    }, done);
  }

  override _read(): void {}

  override _writev(parts: { chunk: Buffer }[], done: () => void): void {
    this.send(Buffer.concat(parts.map(({ chunk }) => chunk))).then(done);
  }

  override _final(done: () => void): void {
    this.request('cmd.stdin', endOfInput).then(() => done());
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    // The kill may not reach the script's children, but the end of their input does.
    this.request('cmd.stdin', endOfInput);
    this.kill();
    done(error);
  }

  /** One request at a time, since the service does not promise to handle them in order. */
  private async send(bytes: Buffer): Promise<void> {
    for (let at = 0; at < bytes.length && !this.isKilled; at += inputBytes) {
      const base64 = bytes.toString('base64', at, at + inputBytes);
      // No input may follow a gap.
      if (!(await this.request('cmd.stdin', { base64 }))) this.kill();
    }
  }

  private kill(): void {
    this.isKilled = true;
    this.request('cmd.kill', { signal: 9 });
  }

  /** False when it was not carried out. The script's exit, or the socket's end, then tells why. */
  private async request(method: string, params: object): Promise<boolean> {
    if (this.cmdId === undefined || this.exitCode !== undefined) return false;
    return this.control.call(method, { cmdId: this.cmdId, ...params }).then(
      () => true,
      () => false,
    );
  }

  private receive(event: Record<string, unknown> | null): void {
    if (!event) this.destroy(this.control.lost());
    else if (event.type === 'cmd.exit') {
      this.exitCode = event.exitCode ?? null;
      this.push(null);
    } else {
      const bytes = Buffer.from(String(event.base64), 'base64');
      if (event.stream === 'stderr') this.errors = (this.errors + bytes).slice(-300);
      else if (!this.destroyed) this.push(bytes);
    }
  }
}
