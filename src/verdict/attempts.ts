import { compareReadings, type Reading } from '../failure/index.js';
import { type Reason, reason } from './reasons.js';

export type Verdict = 'not-reproduced' | 'reproduced' | 'different-failure' | 'flaky' | 'inconclusive';

/** One finished run of a command. */
export interface Attempt {
  report: {
    exitCode: number | null;
    timedOut: boolean;
    durationMs: number;
    outcome: 'pass' | 'fail';
    signature: string | null;
    keyLines: string[];
  };
  /** Of the chosen tests alone, where the caller chose some. */
  reading: Reading;
  /** Of all tests, where that differs. */
  wholeReading?: Reading | undefined;
  signal: string | null;
  /** The machine's limit that it went past. */
  exceeded?: string | undefined;
  refusedHosts: string[];
  /** The keys of the factors that did not take effect on its machine. */
  unapplied?: string[];
}

/** What one attempt showed. `unfinished` was cut short by one of twin's limits. */
type RunResult = 'same-failure' | 'different-failure' | 'passed' | 'hollow-pass' | 'unfinished';

/** `failure` is null for a capsule that recorded a pass. */
export function resultOf(failure: Reading | null, { report, reading, exceeded }: Attempt): RunResult {
  if (report.timedOut) return 'unfinished';
  const byExit = report.outcome === 'pass' ? 'passed' : 'different-failure';
  const result = failure ? compareReadings(failure, reading).result : byExit;
  return exceeded && result !== 'same-failure' ? 'unfinished' : result;
}

/** A hollow pass counts as a pass here. Whether a pass proves anything is asked afterwards. */
export function verdictOf(results: RunResult[]): Verdict {
  const kinds = new Set(results.map((result) => (result === 'hollow-pass' ? 'passed' : result)));
  if (kinds.size === 0 || kinds.has('unfinished')) return 'inconclusive';
  if (kinds.size > 1) return 'flaky';
  if (kinds.has('passed')) return 'not-reproduced';
  return kinds.has('same-failure') ? 'reproduced' : 'different-failure';
}

export function verdictOn(failure: Reading | null, attempts: Attempt[]): Verdict {
  return verdictOf(attempts.map((attempt) => resultOf(failure, attempt)));
}

/** Why attempts whose verdict is inconclusive were cut short. */
export function cutShort(attempts: Attempt[], what = 'an attempt'): Reason {
  if (attempts.some((attempt) => attempt.report.timedOut)) return reason('timed-out', what);
  const limit = attempts.find((attempt) => attempt.exceeded)?.exceeded;
  return reason('limit-exceeded', `${what} went past the machine's limit on ${limit}`);
}

export function wholeReadingOf({ reading, wholeReading }: Attempt): Reading {
  return wholeReading ?? reading;
}
