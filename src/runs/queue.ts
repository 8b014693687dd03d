import { setMaxListeners } from 'node:events';
import { availableParallelism, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { explain, TwinError } from '../support/errors.js';
import { asOneRun } from './faults.js';
import { isActive, type RunRecord, readRecord } from './record.js';
import { isCancelling, startRun, type Work } from './start.js';

const MEMORY_PER_RUN = 2 * 1024 ** 3;
const POLL_MS = 200;
const DEFAULT_MAX_WAITING = 100;

export interface QueueLimits {
  maxRunning?: number;
  maxWaiting?: number;
}

export interface Job {
  kind: string;
  /** Covers all that the result depends on: a job joins an unfinished one with the same key. */
  key: string;
  work: Work<unknown>;
  /** It is under way already, so it neither waits for a slot nor is refused for lack of one. */
  hasStarted?: boolean;
}

interface WaitOptions {
  timeoutMs: number;
  /** Ends the wait, never the run. */
  signal: AbortSignal;
  onPoll?: (record: RunRecord) => void;
}

interface Entry {
  id: string;
  key: string;
  stopper: AbortController;
  /** Emits `ended` once the record is final. */
  events: EventTarget;
  ended: Promise<void>;
}

/** Runs jobs in the background, a few at a time and in order. It forgets each one as it ends. */
export class RunQueue {
  readonly #maxRunning: number;
  readonly #maxWaiting: number;
  readonly #entries = new Map<string, Entry>();
  readonly #waiting = new Set<() => void>();
  /** On a full disk, a run's record cannot tell that it failed. */
  readonly #errors = new LRUCache<string, string>({ max: 100 });
  #running = 0;
  #closed = false;

  constructor({ maxRunning = runsThatFit(), maxWaiting = DEFAULT_MAX_WAITING }: QueueLimits = {}) {
    this.#maxRunning = maxRunning;
    this.#maxWaiting = maxWaiting;
  }

  /** Answers the id of the new run, or of the one that the job joined. */
  submit({ kind, key, work, hasStarted }: Job): string {
    if (this.#closed)
      throw new TwinError('stopping', 'twin is stopping', { hint: 'Call again once it is back.' });
    const same = [...this.#entries.values()].find((entry) => entry.key === key && !isCancelling(entry.id));
    if (same) return same.id;
    if (!hasStarted && this.#running + this.#waiting.size >= this.#maxRunning + this.#maxWaiting)
      throw this.#fullError();

    const stopper = new AbortController();
    let admitted = false;
    const admit = (signal: AbortSignal): Promise<void> =>
      this.#takeSlot(signal, () => {
        admitted = true;
      });
    const { id, finished } = startRun(
      kind,
      (context) => asOneRun(stopper, () => work({ ...context, expectsMore: true })),
      {
        signal: stopper.signal,
        admit: hasStarted ? undefined : admit,
      },
    );
    const events = new EventTarget();
    const forget = (): void => {
      this.#entries.delete(id);
      if (admitted) this.#releaseSlot();
      events.dispatchEvent(new Event('ended'));
    };
    const fail = (error: unknown): void => {
      this.#errors.set(id, explain(error));
      forget();
    };
    setMaxListeners(0, events);
    this.#entries.set(id, { id, key, stopper, events, ended: finished.then(forget, fail) });
    return id;
  }

  /** The record of any run, this process's or another's, once it has ended or the time is up. */
  async wait(id: string, { timeoutMs, signal, onPoll }: WaitOptions): Promise<RunRecord> {
    const deadline = performance.now() + timeoutMs;
    // A run of this process need not wait for the next poll.
    const ended = new AbortController();
    const wake = (): void => ended.abort();
    const events = this.#entries.get(id)?.events;
    events?.addEventListener('ended', wake);
    try {
      for (;;) {
        const error = this.#errors.get(id);
        const record = await readRecord(id);
        if (isActive(record) && error !== undefined) return { ...record, status: 'failed', error };
        const remainingMs = deadline - performance.now();
        if (!isActive(record) || remainingMs <= 0 || signal.aborted) return record;
        onPoll?.(record);
        await sleep(Math.min(POLL_MS, remainingMs), undefined, { signal: ended.signal }).catch(() => {});
      }
    } finally {
      events?.removeEventListener('ended', wake);
    }
  }

  /** Cancels every run, and takes no more. */
  close(): void {
    this.#closed = true;
    for (const { stopper } of this.#entries.values()) stopper.abort();
  }

  async idle(): Promise<void> {
    while (this.#entries.size > 0) await Promise.all([...this.#entries.values()].map(({ ended }) => ended));
  }

  #takeSlot(signal: AbortSignal, onTaken: () => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const take = (): void => {
        this.#waiting.delete(take);
        this.#running += 1;
        onTaken();
        resolve();
      };
      signal.addEventListener('abort', () => this.#waiting.delete(take) && reject(signal.reason));
      if (this.#running < this.#maxRunning) take();
      else this.#waiting.add(take);
    });
  }

  #releaseSlot(): void {
    this.#running -= 1;
    const [next] = this.#waiting;
    next?.();
  }

  #fullError(): TwinError {
    return new TwinError(
      'queue-full',
      `the queue is full: ${this.#running} running, ${this.#waiting.size} waiting`,
      {
        hint: 'Nothing was started. Wait for a run to end or cancel one, then call again.',
      },
    );
  }
}

/** One run for each core, as far as the memory of this host or container allows. */
function runsThatFit(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / MEMORY_PER_RUN)));
}
