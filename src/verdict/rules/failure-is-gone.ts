import { failingTestsAbsent } from '../../failure/index.js';
import { type Attempt, cutShort, resultOf, verdictOn } from '../attempts.js';
import { rateInWords } from '../chance.js';
import { type Evidence, failureOf, run, seriesOf } from '../evidence.js';
import { reason } from '../reasons.js';
import { cannotKnow, counted, isRuling, missing, observe, type Ruling } from '../ruling.js';
import { ORIGINAL_CHECKS } from './original-checks.js';
import { passOf, willNeedNames } from './pass.js';
import { redactionDoubt } from './redaction.js';

const WITHOUT_DIFF = "the run of the commit without the reporter's diff";

/** Rule 2: with the fix the command passes, prints no failure, and runs the tests that failed. */
export function failureIsGone(evidence: Evidence): Ruling {
  const { applied, fix, question } = evidence;
  if (!applied) return applyFix(evidence);
  if ('failed' in applied) return cannotKnow(applied.failed);
  const withFix = run('fixed', { count: question.attempts, nameOne: willNeedNames(evidence) });
  const mayStart = applied.isPlainEdit && missing(evidence, withFix);
  if (!fix) return { needs: [...(mayStart ? [withFix] : []), { kind: 'read-fix' }] };
  // Rule 3 will need that run if these pass, and it costs less beside them than after them.
  const together =
    fix.testEdits &&
    fix.code.length > 0 &&
    missing(evidence, withFix) &&
    missing(evidence, withFix, ORIGINAL_CHECKS);
  if (together) return together;
  const last = observe(evidence, withFix, 'an attempt');
  if (isRuling(last)) return last;
  const { attempts, crowded = [] } = seriesOf(evidence, withFix);
  const failing = whyNotPassing(evidence, attempts);
  if (failing) return failing;
  if (fix.installedFile) return cannotKnow(reason('edits-installed-package', fix.installedFile));

  const subject = attempts.every(({ report }) => report.exitCode === 0) ? 'the command' : 'the chosen tests';
  const passed = `With the fix, ${subject} passed in ${counted(attempts.length, 'run')} of ${attempts.length}`;
  const notCovered = crowded.map(
    ({ report }) =>
      `One more attempt ${report.timedOut ? 'timed out' : `failed (${report.keyLines.slice(0, 3).join(' ')})`} beside others, and passed when run alone.`,
  );
  // Changed checks may rename or move the failing tests, so rule 3 looks for them.
  const isLeftToRule3 = fix.checks.length > 0 && applied.droppedDiff.length === 0;
  const pass = passOf(evidence, { mayAskForNames: !isLeftToRule3 });
  if (isRuling(pass)) return pass;
  if (pass.hollow && (!isLeftToRule3 || pass.hollow.code === 'failure-still-printed'))
    return cannotKnow(reason(pass.hollow.code, pass.hollow.subject));
  const dropped = applied.droppedDiff.length > 0 && withoutReporterDiff(evidence, pass.byName);
  if (dropped) return dropped;
  const seen = pass.byName ? ', and the failing tests passed by name' : '';
  return { holds: `${passed}${seen}.`, notCovered };
}

/** A whole tree leaves out the reporter's diff, which goes back on top if the failure needs it. */
function applyFix(evidence: Evidence): Ruling {
  if (!evidence.start.fixLacksDiff) return { needs: [{ kind: 'apply-fix', withReporterDiff: true }] };
  const bare = observe(evidence, run('commit'), WITHOUT_DIFF);
  if (isRuling(bare)) return bare;
  const withReporterDiff = resultOf(failureOf(evidence), bare) !== 'same-failure';
  return { needs: [{ kind: 'apply-fix', withReporterDiff }] };
}

function whyNotPassing(evidence: Evidence, attempts: Attempt[]): Ruling | undefined {
  const failure = failureOf(evidence);
  const verdict = verdictOn(failure, attempts);
  if (verdict === 'not-reproduced') return undefined;
  if (verdict === 'inconclusive') return cannotKnow(cutShort(attempts));
  // More runs without the fix may show that it was always so, and what triggers it.
  const signatures = new Set(attempts.map(({ report }) => report.signature));
  const control =
    signatures.size > 1 && missing(evidence, run('unfixed', { count: evidence.question.attempts }));
  if (control) return control;
  if (verdict === 'flaky') {
    const failed = attempts.filter(({ report }) => report.outcome === 'fail').length;
    const how =
      failed < attempts.length
        ? `fails in ${rateInWords({ failed, runs: attempts.length })}`
        : 'fails in more than one way';
    return { refuses: { outcome: 'flaky', summary: `With the fix, the command ${how}.` } };
  }
  const isSame = verdict === 'reproduced';
  const summary = `With the fix, the command fails ${isSame ? 'as recorded' : 'in another way'}.`;
  return (
    redactionDoubt(evidence, attempts) ?? {
      refuses: { outcome: isSame ? 'still-failing' : 'different-failure', summary },
    }
  );
}

/** A test that the commit had before the diff may pass for want of the diff alone. */
function withoutReporterDiff(evidence: Evidence, passedByName: boolean): Ruling | undefined {
  for (const command of passedByName ? (['captured', 'named'] as const) : []) {
    const bare = observe(evidence, run('commit', { command }), WITHOUT_DIFF);
    if (isRuling(bare)) return bare;
    if (failingTestsAbsent(failureOf(evidence), bare.reading)) return undefined;
  }
  return cannotKnow(reason('reporter-diff-dropped'));
}
