import { becameOf } from '../../failure/index.js';
import { cutShort, verdictOn } from '../attempts.js';
import { type Evidence, failureOf, run, seriesOf } from '../evidence.js';
import { cannotKnow, counted, isRuling, observe, type Refusal, type Ruling } from '../ruling.js';
import { curedUnderOriginalChecks, ORIGINAL_CHECKS } from './original-checks.js';

export const BASELINE_DISAGREES: Refusal = {
  outcome: 'flaky',
  summary: 'Without the fix the runs disagree, so a pass with it would prove nothing.',
};

/**
 * Rule 6: each side gives one answer in as many runs as were asked for. With three, a test that fails by
 * chance does that at most 1 time in 64. These runs come last, since a refusal makes them needless.
 */
export function notChance(evidence: Evidence): Ruling {
  const count = evidence.question.attempts;
  const control = observe(evidence, run('unfixed', { count }), 'a run without the fix');
  if (isRuling(control)) return control;
  const { attempts } = seriesOf(evidence, run('unfixed'));
  const verdict = verdictOn(evidence.recorded, attempts);
  if (verdict === 'inconclusive') return cannotKnow(cutShort(attempts, 'a run without the fix'));
  if (verdict !== 'reproduced') return { refuses: BASELINE_DISAGREES };

  // The fix's own checks may hide a failure, so their passes say nothing of the original ones.
  if (curedUnderOriginalChecks(evidence)) {
    const last = observe(evidence, { ...ORIGINAL_CHECKS, count }, 'a run under the original checks');
    if (isRuling(last)) return last;
    const runs = seriesOf(evidence, ORIGINAL_CHECKS).attempts;
    if (runs.some(({ reading }) => becameOf(failureOf(evidence), reading) !== 'passed'))
      return {
        refuses: {
          outcome: 'flaky',
          summary: 'Under the original checks the fixed code only sometimes passes.',
        },
      };
  }
  return {
    holds: `It failed in ${counted(attempts.length, 'run')} of ${attempts.length} without the fix, and in none of ${count} with it.`,
  };
}
