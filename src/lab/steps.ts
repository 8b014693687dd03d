import { Inconclusive } from '../engine/inconclusive.js';
import type { StepReport } from '../runs/report.js';
import type { Snapshot } from '../source/snapshot.js';
import { explain, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import type { Session } from './session.js';

const TAIL_LINES = 40;
const TAIL_CHARACTERS = 4000;

export type StepName = Pick<StepReport, 'id' | 'title'>;

export function recordStep(session: Session, fields: StepName & Partial<StepReport>): void {
  const { ok = true, cached = false, durationMs = 0, exitCode = ok ? 0 : null, outputTail = '' } = fields;
  const step = {
    id: fields.id,
    title: printable(fields.title),
    ok,
    cached,
    durationMs: Math.round(durationMs),
    exitCode,
    outputTail: printable(outputTail)
      .trimEnd()
      .split('\n')
      .slice(-TAIL_LINES)
      .join('\n')
      .slice(-TAIL_CHARACTERS),
  };
  session.steps.push(step);
  session.context.emit({ type: 'step-finished', step });
}

/** Starts a step's clock. The function it returns gives the time so far. */
export function startStep(session: Session, title: string): () => number {
  session.signal.throwIfAborted();
  const started = performance.now();
  session.context.emit({ type: 'step-started', title: printable(title) });
  return () => performance.now() - started;
}

/** Runs work that twin does itself as a step. An expected error fails the step and so the run. */
export async function hostStep<T>(
  session: Session,
  name: StepName,
  work: () => Promise<T>,
  failure: Inconclusive = setupFailed(name.title),
): Promise<T> {
  const elapsed = startStep(session, name.title);
  const result = await orFailStep(session, name, work, failure);
  recordStep(session, { ...name, durationMs: elapsed() });
  return result;
}

/** Finds a commit as a step. One that cannot be found is bad input, so its error is not turned into a verdict. */
export async function sourceStep(session: Session, find: () => Promise<Snapshot>): Promise<Snapshot> {
  const elapsed = startStep(session, 'find the source');
  const snapshot = await find();
  recordStep(session, {
    id: 'find-source',
    title: `find ${snapshot.commit.slice(0, 12)}`,
    durationMs: elapsed(),
  });
  return snapshot;
}

/** As `hostStep`, for work that is only worth a line in the report when it fails. */
export async function orFailStep<T>(
  session: Session,
  name: StepName,
  work: () => Promise<T>,
  failure: Inconclusive = setupFailed(name.title),
): Promise<T> {
  const started = performance.now();
  try {
    return await work();
  } catch (error) {
    session.signal.throwIfAborted();
    if (!(error instanceof TwinError) || error.code === 'usage') throw error;
    recordStep(session, {
      ...name,
      ok: false,
      durationMs: performance.now() - started,
      outputTail: explain(error),
    });
    throw error.code === 'machine-lost' ? machineLost(error) : failure;
  }
}

export function setupFailed(
  title: string,
  advice = 'Read its output, mend the cause and run again.',
): Inconclusive {
  return new Inconclusive('setup-failed', `the step "${printable(title)}" failed. ${advice}`);
}

export function machineLost(error: TwinError): Inconclusive {
  return new Inconclusive(
    'machine-lost',
    error.hint ? explain(error) : `${explain(error).replace(/\.?$/, '.')} Run again.`,
  );
}
