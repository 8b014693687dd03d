import { verdictOn } from '../attempts.js';
import { type Evidence, run, type Start, seriesOf } from '../evidence.js';
import { type Reason, reason } from '../reasons.js';
import { cannotKnow, isRuling, observe, type Ruling } from '../ruling.js';
import { BASELINE_DISAGREES } from './not-chance.js';

/** Rule 1: without the fix, the command fails as recorded. */
export function failureWasThere(evidence: Evidence): Ruling {
  const first = observe(evidence, run('unfixed'), 'the run without the fix');
  if (isRuling(first)) return first;
  const finished = seriesOf(evidence, run('unfixed')).attempts.filter(({ report }) => !report.timedOut);
  const verdict = verdictOn(evidence.recorded, finished);
  if (verdict === 'flaky') return { refuses: BASELINE_DISAGREES };
  if (verdict === 'not-reproduced' || verdict === 'different-failure')
    return cannotKnow(whyNot(evidence.start, verdict === 'not-reproduced'));
  return { holds: 'Without the fix, the command failed as recorded.' };
}

function whyNot({ base, isIncomplete }: Start, passed: boolean): Reason {
  if (isIncomplete && base === undefined) return reason('diff-incomplete');
  if (isIncomplete) {
    return {
      code: 'diff-does-not-apply',
      message:
        "the reporter's diff does not apply at the base, and without it the failure did not reproduce. Verify a patch without a base, or ask for a capsule made on the base.",
    };
  }
  if (passed && base !== undefined) return reason('already-fixed', base.slice(0, 12));
  return reason(passed ? 'baseline-passed' : 'baseline-different');
}
