import { compareReadings, type Reading } from '../failure/index.js';
import type { Attempt } from '../lab/attempts/attempt.js';
import { LabFailure } from '../lab/lab-failure.js';
import type { Outcome, Verdict } from '../runs/report.js';

/** What one attempt showed. `unfinished` was cut short by one of twin's limits. */
type RunResult = 'same-failure' | 'different-failure' | 'passed' | 'hollow-pass' | 'unfinished';

/** `failure` is null for a capsule that recorded a pass. */
export function resultOf(failure: Reading | null, { report, reading, exceeded }: Attempt): RunResult {
  if (report.timedOut) return 'unfinished';
  const passed = report.outcome === 'pass';
  const result = failure ? compareReadings(failure, reading).result : passed ? 'passed' : 'different-failure';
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

export function outcomeOf(verdict: Verdict): Outcome {
  if (verdict === 'not-reproduced') return 'fixed';
  return verdict === 'reproduced' ? 'still-failing' : verdict;
}

/** Why attempts whose verdict is inconclusive were cut short. */
export function cutShort(attempts: Attempt[], what = 'an attempt'): LabFailure {
  if (attempts.some((attempt) => attempt.report.timedOut)) {
    return new LabFailure('timed-out', `${what} timed out. Look for a hang in the log, or raise --timeout.`);
  }
  const limit = attempts.find((attempt) => attempt.exceeded)?.exceeded;
  return new LabFailure(
    'limit-exceeded',
    `${what} went past the machine's limit on ${limit}. Look for a runaway in the log, or capture a smaller command.`,
  );
}
