import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { unlessDiskIsFull } from '../support/disk-full.js';
import { explain, TwinError } from '../support/errors.js';
import { expireRunsIfDue } from './expire.js';
import { RunFault } from './faults.js';
import { RunLog } from './log.js';
import { thisProcess } from './owner.js';
import type { Progress, RunContext } from './progress.js';
import { RECORD_FORMAT, type RunRecord, runPath, writeRecord } from './record.js';

const POLL_MS = 200;

export interface RunControls {
  /** Stops the run and its machines. The run then rejects. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

interface StartOptions extends RunControls {
  /** Resolves when the run may begin. Until then it is `queued`. */
  admit?: (signal: AbortSignal) => Promise<void>;
}

interface Run<Report> {
  id: string;
  /** Settles once the record is final. */
  finished: Promise<Report>;
}

export type Work<Report> = (context: RunContext) => Promise<Report>;

/** Does `work` as a run: one with an id, and a record and a log on disk that any twin process can read. */
export function startRun<Report>(kind: string, work: Work<Report>, options: StartOptions = {}): Run<Report> {
  const record: RunRecord = {
    format: RECORD_FORMAT,
    id: createRunFolder(),
    kind,
    ...(options.admit
      ? { status: 'queued', step: 'wait for a free slot' }
      : { status: 'running', step: 'start' }),
    owner: thisProcess(),
    startedAt: new Date().toISOString(),
  };
  const log = new RunLog(record.id);
  writeRecord(record);
  void expireRunsIfDue();
  return { id: record.id, finished: carryOut(record, log, work, options) };
}

/** Asks whichever process owns the run to stop it. */
export function requestCancel(id: string): void {
  writeFileSync(runPath(id, 'cancel'), '', { mode: 0o600 });
}

export function isCancelling(id: string): boolean {
  return existsSync(runPath(id, 'cancel'));
}

async function carryOut<Report>(
  record: RunRecord,
  log: RunLog,
  work: Work<Report>,
  options: StartOptions,
): Promise<Report> {
  const stopper = new AbortController();
  const { signal } = stopper;
  const cancel = (): void => stopper.abort();
  const update = (changes: Partial<RunRecord>): void => writeRecord(Object.assign(record, changes));
  let open = true;
  let recordingError: unknown;

  let { step } = record;
  // For timers and stream handlers, where a throw would take the whole process down.
  const orCancel = (recording: () => void): void => {
    try {
      if (open) recording();
    } catch (error) {
      recordingError ??= error;
      cancel();
    }
  };
  const emit = (progress: Progress): void =>
    orCancel(() => {
      log.add(progress);
      if (progress.type === 'step-started') step = progress.title;
      options.onProgress?.(progress);
    });
  // A warm run takes several steps in a few milliseconds, which are not each worth a write.
  const watcher = setInterval(() => {
    if (isCancelling(record.id)) cancel();
    if (step !== record.step) orCancel(() => unlessDiskIsFull(() => update({ step })));
  }, POLL_MS);

  setMaxListeners(0, signal);
  options.signal?.addEventListener('abort', cancel);
  try {
    if (options.signal?.aborted) cancel();
    if (options.admit) {
      await options.admit(signal);
      step = 'start';
      update({ status: 'running', step });
    }
    signal.throwIfAborted();
    const report = await work({ runId: record.id, signal, emit });
    // What a run saw while its machines were being stopped is no ground for a verdict.
    signal.throwIfAborted();
    log.note('The run is done.');
    update({ status: 'done', report });
    return report;
  } catch (thrown) {
    const fault = options.signal?.reason instanceof RunFault ? options.signal.reason : recordingError;
    const error = fault ?? thrown;
    const cancelled = signal.aborted && fault === undefined;
    log.note(cancelled ? 'The run was cancelled.' : `The run failed: ${explain(error)}`);
    update(cancelled ? { status: 'cancelled' } : { status: 'failed', error: explain(error) });
    throw cancelled ? cancelledError(record.id) : error;
  } finally {
    open = false;
    options.signal?.removeEventListener('abort', cancel);
    clearInterval(watcher);
    log.close();
  }
}

function cancelledError(id: string): TwinError {
  return new TwinError('cancelled', `run ${id} was cancelled`, { hint: 'Start it again to get a result.' });
}

function createRunFolder(): string {
  for (;;) {
    const id = randomBytes(4).toString('hex');
    // mkdir answers undefined when the folder was there already.
    if (mkdirSync(runPath(id), { recursive: true, mode: 0o700 }) !== undefined) return id;
  }
}
