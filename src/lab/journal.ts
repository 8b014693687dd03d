import type { Progress, RunContext } from '../runs/progress.js';
import type { StepReport } from '../runs/report.js';
import type { Snapshot } from '../source/snapshot.js';
import { isDiskFullError } from '../support/disk-full.js';
import { explain, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import { diskFull, type LabFailure, machineLost, reportingFullDisk, setupFailed } from './lab-failure.js';

const TAIL_LINES = 40;
const TAIL_CHARACTERS = 4000;

export type StepName = Pick<StepReport, 'id' | 'title'>;

/** What a run tells its user: progress now, steps and notes in the report. No verdict depends on it. */
export class Journal {
  lastMachineId: string | null = null;

  constructor(
    private readonly context: Pick<RunContext, 'signal' | 'emit'>,
    readonly refusedHosts = new Set<string>(),
    readonly steps: StepReport[] = [],
    readonly notes = new Set<string>(),
    private readonly notePrefix = '',
  ) {}

  /** For side work whose steps and notes would bury the report. Only its output reaches the log. */
  quiet(): Journal {
    const emit = (progress: Progress): void => {
      if (progress.type === 'output') this.emit(progress);
    };
    return new Journal({ signal: this.context.signal, emit }, this.refusedHosts);
  }

  /** The same journal, for notes that concern something other than the reporter's project. */
  about(subject: string): Journal {
    return new Journal(this.context, this.refusedHosts, this.steps, this.notes, `${subject}: `);
  }

  emit(progress: Progress): void {
    this.context.emit(progress);
  }

  note(text: string): void {
    this.notes.add(this.notePrefix + text);
  }

  recordStep(fields: StepName & Partial<StepReport>): void {
    const { ok = true, cached = false, durationMs = 0, exitCode = ok ? 0 : null, outputTail = '' } = fields;
    const lines = printable(outputTail).trimEnd().split('\n');
    const step = {
      id: fields.id,
      title: printable(fields.title),
      ok,
      cached,
      durationMs: Math.round(durationMs),
      exitCode,
      outputTail: lines.slice(-TAIL_LINES).join('\n').slice(-TAIL_CHARACTERS),
    };
    this.steps.push(step);
    this.emit({ type: 'step-finished', step });
  }

  /** Starts a step's clock. The function it returns gives the time so far. */
  startStep(title: string): () => number {
    this.context.signal.throwIfAborted();
    const started = performance.now();
    this.emit({ type: 'step-started', title: printable(title) });
    return () => performance.now() - started;
  }

  /** Runs work that twin does itself as a step. An expected error fails the step and so the run. */
  async hostStep<T>(name: StepName, work: () => Promise<T>, failure?: LabFailure): Promise<T> {
    const elapsed = this.startStep(name.title);
    const result = await this.orFailStep(name, work, failure);
    this.recordStep({ ...name, durationMs: elapsed() });
    return result;
  }

  /** Finds a commit as a step. One that cannot be found is bad input, so its error stays an error. */
  async sourceStep(find: () => Promise<Snapshot>): Promise<Snapshot> {
    const elapsed = this.startStep('find the source');
    const snapshot = await reportingFullDisk(find());
    const title = `find ${snapshot.commit.slice(0, 12)}`;
    this.recordStep({ id: 'find-source', title, durationMs: elapsed() });
    return snapshot;
  }

  /** As `hostStep`, for work that is only worth a line in the report when it fails. */
  async orFailStep<T>(name: StepName, work: () => Promise<T>, failure?: LabFailure): Promise<T> {
    const started = performance.now();
    try {
      return await work();
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (isDiskFullError(error)) throw diskFull(error);
      if (!(error instanceof TwinError) || error.code === 'usage') throw error;
      const durationMs = performance.now() - started;
      this.recordStep({ ...name, ok: false, durationMs, outputTail: explain(error) });
      throw error.code === 'machine-lost' ? machineLost(error) : (failure ?? setupFailed(name.title));
    }
  }
}
