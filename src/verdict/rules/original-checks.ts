import { becameOf } from '../../failure/index.js';
import { type Evidence, failureOf, run, seriesOf } from '../evidence.js';

/** The fixed code under the checks from before the fix. Rules 3 to 6 all read this run. */
export const ORIGINAL_CHECKS = run('original-checks', { command: 'named' });
export const ORIGINAL_SETTINGS = run('original-settings');

export function curedUnderOriginalChecks(evidence: Evidence): boolean {
  const failure = failureOf(evidence);
  const results = seriesOf(evidence, ORIGINAL_CHECKS).attempts.map(({ reading }) =>
    becameOf(failure, reading),
  );
  return results[0] === 'passed' && !results.includes('recurs');
}

/** The tree on which the cure was shown. */
export function curedTree(evidence: Evidence): 'original-checks' | 'fixed' {
  return curedUnderOriginalChecks(evidence) ? 'original-checks' : 'fixed';
}
