// The arithmetic of a failure that comes and goes. docs/flaky-tests.md has the reasoning.
import { becameOf, type Reading } from '../failure/index.js';
import type { Attempt } from './attempts.js';

/** A fix that does nothing is as likely as the baseline to fail next, so it loses 7 in a row 1 time in 128. */
export const FAILURES_NEEDED = 7;
/** So that near a rate of a half, where three runs a side are weakest, sampling adds next to nothing. */
const MIN_PASSES = 16;

export interface Rate {
  failed: number;
  runs: number;
}

/** Whether a run has the failure, alone or beside others. */
export function showsFailure(failure: Reading, { report, reading }: Attempt): boolean {
  return report.outcome === 'fail' && !report.timedOut && becameOf(failure, reading) === 'recurs';
}

export function rateOf(failure: Reading, attempts: Attempt[]): Rate {
  return { failed: attempts.filter((each) => showsFailure(failure, each)).length, runs: attempts.length };
}

/** How often a fix must pass: as often as the baseline ran up to its seventh failure. Undefined before that. */
export function passesNeeded(failure: Reading, baseline: Attempt[]): number | undefined {
  const failedAt = baseline.flatMap((each, at) => (showsFailure(failure, each) ? at + 1 : []));
  const runs = failedAt[FAILURES_NEEDED - 1];
  return runs && Math.max(runs, MIN_PASSES);
}

/** The same, or before the seventh failure a guess from the rate so far. */
export function passesExpected(failure: Reading, baseline: Attempt[]): number {
  const { failed, runs } = rateOf(failure, baseline);
  const guess = Math.ceil((FAILURES_NEEDED * runs) / Math.max(failed, 1));
  return passesNeeded(failure, baseline) ?? Math.max(guess, MIN_PASSES);
}

/** At most this often does a fix that does nothing pass so many runs. It holds wherever sampling stops. */
export function chanceOf(failure: Reading, baseline: Attempt[], passes: number): number {
  return 2 ** -rateOf(failure, baseline.slice(0, passes)).failed;
}

export function rateInWords({ failed, runs }: Rate): string {
  return `${failed} of ${runs} run${runs === 1 ? '' : 's'}`;
}
