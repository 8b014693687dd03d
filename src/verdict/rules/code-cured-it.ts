import {
  becameOf,
  compareReadings,
  type Hollow,
  hidesPassingTests,
  isFromRunner,
  sameSubject,
} from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Attempt, wholeReadingOf } from '../attempts.js';
import { passesExpected } from '../chance.js';
import { type Evidence, failureOf, isUnsteady, keyOfRun, run, seriesOf } from '../evidence.js';
import type { FixFacts, TestOutline } from '../fix-facts.js';
import { reason } from '../reasons.js';
import {
  cannotKnow,
  isRuling,
  missing,
  observe,
  observeWorst,
  type Ruling,
  sampled,
  testsChanged,
} from '../ruling.js';
import { ORIGINAL_CHECKS, ORIGINAL_SETTINGS } from './original-checks.js';
import { passOf } from './pass.js';
import { redactionDoubt } from './redaction.js';
import { lostValue, passedIn, successorOf, successorsRan, weakenedAssertion } from './successors.js';
import { testWasAtFault } from './test-at-fault.js';

/** What a fix may do to the failing tests once its code has passed them as they were. */
const REARRANGED: Hollow['code'][] = [
  'test-missing',
  'test-skipped',
  'test-expected-to-fail',
  'fewer-tests',
  'file-runs-no-tests',
  'no-tests-ran',
];

/** Rule 3: if the fix touches checks, its code passes the original ones. */
export function codeCuredIt(evidence: Evidence): Ruling {
  const { fix } = evidence;
  if (!fix || fix.checks.length === 0)
    return {
      holds: evidence.suite
        ? 'Both sides ran the same tests, so only the code made the difference.'
        : 'The fix changes no test and no setting of one.',
    };
  if (fix.code.length === 0) return failsUnderOriginalChecks(evidence, fix);

  // A build may compile the tests, and then the old ones stop it.
  const made = evidence.runs[keyOfRun(ORIGINAL_CHECKS)];
  if (made && 'failed' in made && made.failed.code === 'setup-failed')
    return checksFollowTheCode(evidence, fix);
  const original = observeWorst(evidence, ORIGINAL_CHECKS, 'the run under the original checks');
  if (isRuling(original)) return original;
  switch (becameOf(failureOf(evidence), original.reading)) {
    case 'passed':
      return passesUnderOriginalChecks(evidence, original);
    case 'recurs':
      return failsUnderOriginalChecks(evidence, fix);
    case 'unclear':
      return checksFollowTheCode(evidence, fix);
  }
}

function passesUnderOriginalChecks(evidence: Evidence, { reading }: Attempt): Ruling {
  const failure = failureOf(evidence);
  if (hidesPassingTests(failure) && reading.exitCode === 0 && !compareReadings(failure, reading).passedByName)
    return cannotKnow(reason('test-missing', "this Node's runner names only the files that pass"));
  const pass = passOf(evidence, { mayAskForNames: false });
  if (isRuling(pass)) return pass;
  const { hollow } = pass;
  if (hollow && !REARRANGED.includes(hollow.code)) return cannotKnow(reason(hollow.code, hollow.subject));
  return {
    holds: 'Under the original checks, the fixed code passes what failed.',
    notCovered: hollow
      ? [`Under the fix's own checks, what failed was not seen to run by its old name (${hollow.code}).`]
      : [],
  };
}

function failsUnderOriginalChecks(evidence: Evidence, fix: FixFacts): Ruling {
  if (evidence.question.testAtFault) return testWasAtFault(evidence, fix);
  const pass = passOf(evidence, { mayAskForNames: false });
  if (isRuling(pass)) return pass;
  if (pass.hollow) return testsChanged(pass.hollow.code, pass.hollow.subject);
  if (fix.retry) return testsChanged('test-retried', fix.retry);
  const doubt = fix.redactedFile && fix.code.length > 0 && redactionDoubt(evidence, []);
  return doubt || testsChanged('tests-changed', listSome(fix.checks));
}

/** The original checks no longer fit the code, as after a rename. The fix's own must then do their job. */
function checksFollowTheCode(evidence: Evidence, fix: FixFacts): Ruling {
  const objection = objectionTo(evidence, fix);
  if (!objection) {
    return {
      holds:
        "The original checks no longer fit the code. The fix's own fail without its code, and assert as much.",
      notCovered: ['The original checks could not judge the fixed code: read the changed tests.'],
    };
  }
  const isExcusable = 'refuses' in objection && objection.refuses.outcome === 'tests-changed';
  return isExcusable && evidence.question.testAtFault ? testWasAtFault(evidence, fix) : objection;
}

function objectionTo(evidence: Evidence, fix: FixFacts): Ruling | undefined {
  const unrun = successorsRan(evidence, fix);
  if (unrun) return unrun;
  if (!fix.testsBefore.some(({ failed }) => failed))
    return testsChanged(
      'test-unproven',
      'the original checks fail, and the source of the failing test was not found',
    );
  if (fix.retry) return testsChanged('test-retried', fix.retry);
  const weakened = weakenedAssertion(fix, 'exact') ?? fix.disguises[0];
  if (weakened) return testsChanged('assertion-removed', weakened);
  const lost = lostValue(fix);
  if (lost) return testsChanged('expects-wrong-value', lost);
  return (
    needsTheNewCode(evidence, fix) ??
    (fix.settings.length > 0 ? needsNoNewSettings(evidence, fix) : undefined)
  );
}

function needsTheNewCode(evidence: Evidence, fix: FixFacts): Ruling | undefined {
  const experiment = run('new-checks');
  const made = evidence.runs[keyOfRun(experiment)];
  if (made && 'failed' in made && made.failed.code === 'setup-failed') return undefined;
  const unfixed = observe(evidence, experiment, "the run of the fix's checks on the unfixed code");
  if (isRuling(unfixed)) return unfixed;
  // A chosen test that the fix renames is no longer among the chosen.
  const failedBefore = seriesOf(evidence, run('unfixed')).attempts.flatMap(
    (each) => wholeReadingOf(each).failures,
  );
  const failsAnew = ({ wholeReading }: Attempt): boolean =>
    (wholeReading?.failures ?? []).some(
      (test) => isFromRunner(test) && !failedBefore.some((old) => sameSubject(old, test)),
    );
  if (
    seriesOf(evidence, experiment).attempts.some((each) => each.report.outcome !== 'pass' || failsAnew(each))
  )
    return undefined;
  const enough = passesExpected(failureOf(evidence), seriesOf(evidence, run('unfixed')).attempts);
  const more = isUnsteady(evidence) && missing(evidence, sampled(evidence, experiment, enough));
  if (more) return more;
  // Tests that moved with their module are no part of the old code, so its pass says nothing of them.
  const hasMovedWithCode = (test: TestOutline): boolean => {
    const successor = successorOf(test, fix);
    return successor !== undefined && successor.file !== test.file && !passedIn(unfixed.reading, successor);
  };
  const failing = fix.testsBefore.filter(({ failed, kind }) => failed && kind === 'test');
  const isUntried = failing.every((test) => fix.code.includes(test.file) && hasMovedWithCode(test));
  return failing.length > 0 && isUntried
    ? undefined
    : testsChanged('test-checks-nothing', 'on the unfixed code');
}

/** A rename breaks the old tests whether or not a pinned zone beside it is what makes the new ones pass. */
function needsNoNewSettings(evidence: Evidence, fix: FixFacts): Ruling | undefined {
  const attempt = observeWorst(evidence, ORIGINAL_SETTINGS, 'the run under the original settings');
  if (isRuling(attempt)) return attempt;
  const failsTests = attempt.reading.failures.some(({ kind }) => kind === 'test');
  const isScript = failureOf(evidence).runners.length === 0;
  return attempt.report.outcome === 'fail' && (failsTests || isScript)
    ? testsChanged('tests-changed', listSome(fix.settings))
    : undefined;
}
