import { resultOf } from '../attempts.js';
import { rateInWords, rateOf } from '../chance.js';
import { type Evidence, failureOf, isUnsteady, run, type Start, seriesOf } from '../evidence.js';
import { type Reason, reason } from '../reasons.js';
import { cannotKnow, isRuling, observe, type Ruling } from '../ruling.js';

/** Rule 1: without the fix, the command fails as recorded. Once is enough here: rule 6 weighs how often. */
export function failureWasThere(evidence: Evidence): Ruling {
  const first = observe(evidence, run('unfixed'), 'the run without the fix');
  if (isRuling(first)) return first;
  const failure = failureOf(evidence);
  const finished = seriesOf(evidence, run('unfixed')).attempts.filter(({ report }) => !report.timedOut);
  if (!finished.some((attempt) => resultOf(failure, attempt) === 'same-failure')) {
    const passed = finished.every(({ report }) => report.outcome === 'pass');
    return cannotKnow(whyNot(evidence.start, passed));
  }
  const { trigger } = evidence;
  const held = trigger ? ` with ${trigger.words}` : '';
  const failed = evidence.suite ? 'the command failed' : 'the command failed as recorded';
  if (!isUnsteady(evidence)) return { holds: `Without the fix, ${failed}${held}.` };
  if (trigger === undefined) return { needs: [{ kind: 'make-steady' }] };
  return {
    holds: `Without the fix, ${failed} in ${rateInWords(rateOf(failure, finished))}${held}.`,
  };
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
