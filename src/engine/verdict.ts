import { compareReadings, type Reading } from '../failure/index.js';
import type { Attempt } from '../lab/attempts/attempt.js';
import type { Outcome, Verdict } from '../runs/report.js';
import { Inconclusive } from './inconclusive.js';

/** What one attempt showed. `unfinished` was cut short by one of twin's limits. */
type Showing = 'same-failure' | 'different-failure' | 'passed' | 'hollow-pass' | 'unfinished';

/** `failure` is null for a capsule that recorded a pass. */
export function showingOf(failure: Reading | null, { report, reading, exceeded }: Attempt): Showing {
  if (report.timedOut) return 'unfinished';
  const passed = report.outcome === 'pass';
  const showing = failure
    ? compareReadings(failure, reading).result
    : passed
      ? 'passed'
      : 'different-failure';
  return exceeded && showing !== 'same-failure' ? 'unfinished' : showing;
}

/** A hollow pass counts as a pass here. Whether a pass proves anything is asked afterwards. */
export function verdictOf(showings: Showing[]): Verdict {
  const kinds = new Set(showings.map((showing) => (showing === 'hollow-pass' ? 'passed' : showing)));
  if (kinds.size === 0 || kinds.has('unfinished')) return 'inconclusive';
  if (kinds.size > 1) return 'flaky';
  if (kinds.has('passed')) return 'not-reproduced';
  return kinds.has('same-failure') ? 'reproduced' : 'different-failure';
}

export function verdictOn(failure: Reading | null, attempts: Attempt[]): Verdict {
  return verdictOf(attempts.map((attempt) => showingOf(failure, attempt)));
}

export function outcomeOf(verdict: Verdict): Outcome {
  if (verdict === 'not-reproduced') return 'fixed';
  return verdict === 'reproduced' ? 'still-failing' : verdict;
}

/** Why attempts whose verdict is inconclusive were cut short. */
export function cutShort(attempts: Attempt[], what = 'an attempt'): Inconclusive {
  if (attempts.some((attempt) => attempt.report.timedOut)) {
    return new Inconclusive(
      'timed-out',
      `${what} timed out. Look for a hang in the log, or raise --timeout.`,
    );
  }
  const limit = attempts.find((attempt) => attempt.exceeded)?.exceeded;
  return new Inconclusive(
    'limit-exceeded',
    `${what} went past the machine's limit on ${limit}. Look for a runaway in the log, or capture a smaller command.`,
  );
}
