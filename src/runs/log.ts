import { closeSync, openSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { StringDecoder } from 'node:string_decoder';
import { unlessDiskIsFull } from '../support/disk-full.js';
import { printable } from '../support/printable.js';
import type { Progress } from './progress.js';
import { runPath } from './record.js';

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;
const TAIL_CHARACTERS = 32_000;
/** Past this, not even the ends of outputs are kept. */
const MAX_LOG_BYTES = 2 * MAX_OUTPUT_BYTES;

/** A run's log. It only grows, so that an offset into it stays valid. */
export class RunLog {
  readonly #file: number;
  #bytes = 0;
  #atLineStart = true;
  /** Once the log is full, the end of the current step's output: that is where errors are. */
  #heldTail = '';

  constructor(id: string) {
    this.#file = openSync(runPath(id, 'log'), 'a', 0o600);
  }

  add(progress: Progress): void {
    if (progress.type !== 'output') this.note(describe(progress));
    else if (!this.#heldTail && this.#bytes + Buffer.byteLength(progress.text) <= MAX_OUTPUT_BYTES)
      this.#write(progress.text);
    else this.#heldTail = (this.#heldTail + progress.text).slice(-TAIL_CHARACTERS);
  }

  /** A line of twin's own, among the machine's output. */
  note(text: string): void {
    if (this.#heldTail) {
      this.#writeLine('The log is full: only the end of this output is kept.');
      if (this.#bytes < MAX_LOG_BYTES) this.#write(this.#heldTail);
      this.#heldTail = '';
    }
    this.#writeLine(text);
  }

  close(): void {
    closeSync(this.#file);
  }

  #writeLine(text: string): void {
    this.#write(`${this.#atLineStart ? '' : '\n'}[twin] ${text}\n`);
  }

  #write(text: string): void {
    const bytes = Buffer.from(printable(text));
    if (bytes.length === 0) return;
    unlessDiskIsFull(() => writeFileSync(this.#file, bytes));
    this.#bytes += bytes.length;
    this.#atLineStart = bytes.at(-1) === 0x0a;
  }
}

export interface LogPage {
  text: string;
  offset: number;
  nextOffset: number;
  /** Of the whole log so far. Like the offsets, in bytes. */
  size: number;
}

/** Whole characters only. A negative offset counts from the end. */
export async function readLog(id: string, offset = 0, maxBytes = Number.POSITIVE_INFINITY): Promise<LogPage> {
  const file = await open(runPath(id, 'log'));
  try {
    const { size } = await file.stat();
    const from = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    const { buffer } = await file.read({
      buffer: Buffer.alloc(Math.min(maxBytes, size - from)),
      position: from,
    });
    const firstCharacter = buffer.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const skipped = firstCharacter === -1 ? buffer.length : firstCharacter;
    const text = new StringDecoder('utf8').write(buffer.subarray(skipped));
    return { text, offset: from + skipped, nextOffset: from + skipped + Buffer.byteLength(text), size };
  } finally {
    await file.close();
  }
}

function describe(progress: Exclude<Progress, { type: 'output' }>): string {
  if (progress.type === 'step-started') return progress.title;
  if (progress.type === 'step-finished') {
    const { title, ok, cached, durationMs } = progress.step;
    return `${title}: ${cached ? 'cached' : `${ok ? 'done' : 'failed'} in ${Math.round(durationMs)} ms`}`;
  }
  const { timedOut, outcome, signature, durationMs } = progress.attempt;
  const result = timedOut ? 'timed out' : [outcome, signature ?? ''].join(' ').trim();
  return `${progress.label}: ${result} in ${Math.round(durationMs)} ms`;
}
