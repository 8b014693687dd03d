import { becameOf, compareReadings, type Reading } from '../failure/index.js';
import { type Attempt, cutShort, type Verdict, verdictOn } from './attempts.js';
import { type Reason, reason } from './reasons.js';

interface ReplayEvidence {
  /** Null for a capsule that recorded a pass. */
  recorded: Reading | null;
  attempts: Attempt[];
  /** Part of the reporter's diff is lost. */
  isIncomplete: boolean;
  /** Another commit ran, which need not have the reporter's test. */
  isOtherTree: boolean;
  /** That commit's run with the reporter's failing tests, where its own differ. */
  carried?: Attempt | undefined;
}

export interface ReplayJudgement {
  verdict: Verdict;
  reason?: Reason;
  note?: string;
}

export function judgeReplay({
  recorded,
  attempts,
  isIncomplete,
  isOtherTree,
  carried,
}: ReplayEvidence): ReplayJudgement {
  const verdict = verdictOn(recorded, attempts);
  if (verdict === 'inconclusive') return { verdict, reason: cutShort(attempts) };
  if (isIncomplete && (verdict === 'not-reproduced' || verdict === 'different-failure'))
    return { verdict: 'inconclusive', reason: reason('diff-incomplete') };
  if (!recorded || verdict !== 'not-reproduced') return { verdict };
  if (carried) {
    const result = carried.report.timedOut ? 'unclear' : becameOf(recorded, carried.reading);
    if (result === 'passed')
      return { verdict, note: "The reporter's failing tests pass at this commit too." };
    const what =
      result === 'recurs' ? 'carried there, it fails as recorded' : 'carried there, it does not pass';
    return { verdict: 'inconclusive', reason: reason('failing-test-dropped', what) };
  }
  const hollow = attempts.map((attempt) => compareReadings(recorded, attempt.reading).hollow).find(Boolean);
  if (!hollow) return { verdict };
  if (isOtherTree) return { verdict: 'inconclusive', reason: reason('failing-test-dropped', hollow.code) };
  const message = `the command passed, but without running what failed for the reporter (${hollow.code}). See the notes for a file or value that the capsule lacks.`;
  return { verdict: 'inconclusive', reason: { code: hollow.code, message } };
}
