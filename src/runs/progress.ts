import type { AttemptReport, StepReport } from './report.js';

export type Progress =
  | { type: 'step-started'; title: string }
  | { type: 'step-finished'; step: StepReport }
  | { type: 'attempt-finished'; label: string; attempt: AttemptReport }
  /** A machine's output, already safe to print. */
  | { type: 'output'; text: string };

/** How the engine reaches whoever started a run. */
export interface RunContext {
  runId: string;
  signal: AbortSignal;
  /** The process stays, and will be asked for more runs. */
  expectsMore?: boolean;
  emit(progress: Progress): void;
}
