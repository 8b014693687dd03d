import type { Failure, RunnerSummary, TestResult } from '../reading.js';

/** A failure as a tool printed it. `readRun` removes what varies between runs. */
export interface Finding extends Omit<Failure, 'sites' | 'values'> {
  /** The lines in which to look for source positions. The default is `detail`. */
  trace?: string[];
  /** The tool says only that it failed, so any exception in the output may be why. */
  causeUnknown?: boolean;
}

export interface Findings {
  failures: Finding[];
  tests?: TestResult[];
  runner?: RunnerSummary;
}

/** Reads one tool's part of an output that may hold several. */
export interface Reader {
  /** Lines that belong to a failure. An excerpt keeps them with the lines around. */
  opens: RegExp;
  /** The other lines that `read` needs, such as passing tests and totals. */
  reports?: RegExp;
  /** Null if the tool is not in this output. */
  read(lines: string[]): Findings | null;
}
