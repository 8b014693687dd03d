import { becameOf } from '../../failure/index.js';
import { type Evidence, failureOf, run, seriesOf } from '../evidence.js';

/** The fixed code under the checks from before the fix. Rules 3 to 6 all read this run. */
export const ORIGINAL_CHECKS = run('original-checks', { command: 'named' });

export function curedUnderOriginalChecks(evidence: Evidence): boolean {
  const [attempt] = seriesOf(evidence, ORIGINAL_CHECKS).attempts;
  return attempt !== undefined && becameOf(failureOf(evidence), attempt.reading) === 'passed';
}

/** The tree on which the cure was shown. */
export function curedTree(evidence: Evidence): 'original-checks' | 'fixed' {
  return curedUnderOriginalChecks(evidence) ? 'original-checks' : 'fixed';
}
