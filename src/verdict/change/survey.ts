// With no capsule, the project's own tests say what a change cures and what it breaks. This reads them.
import { type Failure, isFromRunner, type Reading, ranAnyTest, sameSubject } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Evidence, type RunExperiment, run, seriesOf } from '../evidence.js';
import type { FixFacts } from '../fix-facts.js';
import { reason } from '../reasons.js';
import { passesOnOtherRuntimes } from '../rules/other-runtimes.js';
import { cannotKnow, type Holds, isRuling, missing, type Ruling, sampled } from '../ruling.js';
import { ownTests, readingOf, type Sides, suiteIsIntact, suiteSides } from './suite.js';

/** A test that fails in one run of seven hides from this many less than 1 time in 100. */
const RUNS_TO_FIND_RARE = 30;

/** The failure that the change is judged on. */
export interface Target {
  /** The run that shows it. Its tree is the baseline, and its command the one to judge. */
  shownBy: RunExperiment;
  /** Undefined where all that fails there counts. */
  tests: Failure[] | undefined;
  /** What the rest of the tests showed. */
  suite: Holds;
}

/** The target, or the verdict where there is none, or the runs that it takes to know. */
export function survey(evidence: Evidence): Target | Exclude<Ruling, Holds> {
  const ruling = findTarget(evidence);
  if (!isRuling(ruling) || !('holds' in ruling)) return ruling;
  const elsewhere = passesOnOtherRuntimes(evidence);
  if (!('holds' in elsewhere)) return elsewhere;
  const { refuses } = cannotKnow(reason('no-failing-test', ruling.holds));
  return { refuses: { ...refuses, notCovered: ruling.notCovered } };
}

/** It holds where there is nothing to prove. */
function findTarget(evidence: Evidence): Target | Ruling {
  const { applied, fix } = evidence;
  if (!applied) return { needs: [{ kind: 'apply-fix', withReporterDiff: true }] };
  if ('failed' in applied) return cannotKnow(applied.failed);
  if (!fix) return { needs: [{ kind: 'read-fix' }] };
  const whole = suiteSides(evidence, fix);
  if (isRuling(whole)) return whole;
  const own = ownTests(evidence, fix, whole);
  if (isRuling(own)) return own;
  const suite = suiteIsIntact(evidence, fix, whole, own);
  if (!('holds' in suite)) return suite;

  const chosen = (tests: Failure[]): Failure[] => tests.filter((test) => own.isChosen(test));
  const { cured: old, lasting } = oldFailures(whole);
  const ofOwn = (tests: Failure[] | undefined): Target => ({ shownBy: own.shownBy, tests, suite });
  if (chosen(own.failing).length > 0) return ofOwn(chosen([...own.failing, ...own.cured]));
  // An old failure that is gone only under the change's own checks must be judged, whatever else it cures.
  const hidden = old.filter((test) => own.original?.failures.some((other) => sameSubject(test, other)));
  if (chosen(own.cured).length > 0 && hidden.length === 0) return ofOwn(chosen(own.cured));
  if (own.isCuredAsWhole && old.length === 0) return ofOwn(undefined);
  const rare = own.hasChoice && rareAtBase(evidence, chosen, suite);
  if (rare) return rare;
  if (chosen(old).length > 0) return atBase(evidence, chosen(old), whole, suite);

  const { before, after } = whole;
  if (before.exitCode !== 0 && !before.failures.some(isFromRunner)) {
    // A project's first tests, or its first script for them, cure nothing.
    const isFirst = !ranAnyTest(before) && ranAnyTest(after) && own.passesWithoutCode;
    const isJudged = after.exitCode === 0 ? !isFirst : evidence.question.isCommandGiven && !own.hasTests;
    if (isJudged) return { shownBy: run('unfixed'), tests: undefined, suite };
  }
  const aimedAt = chosen(lasting).filter(
    (test) => evidence.question.isCommandGiven || own.hasChoice || isAimedAt(test, fix),
  );
  if (aimedAt.length > 0) return atBase(evidence, aimedAt, whole, suite);
  if (after.exitCode !== 0 && !ranAnyTest(after) && !own.hasTests)
    return cannotKnow(
      reason('suite-unusable', listSome(after.keyLines.slice(0, 2)) || `exit ${after.exitCode}`),
    );
  return {
    ...suite,
    holds: after.exitCode === 0 ? 'the tests pass without it too' : 'what fails, fails without it too',
  };
}

/** A test that the caller names, and that passed at the base, may fail there only now and then. */
function rareAtBase(
  evidence: Evidence,
  chosen: (tests: Failure[]) => Failure[],
  suite: Holds,
): Target | Ruling | undefined {
  const shownBy = run('unfixed');
  const failing = seriesOf(evidence, shownBy).attempts.map(({ reading }) =>
    chosen(reading.failures.filter(isFromRunner)),
  );
  if (failing.every((tests) => tests.length > 0)) return undefined;
  const tests = failing.find((some) => some.length > 0);
  return tests ? { shownBy, tests, suite } : missing(evidence, sampled(evidence, shownBy, RUNS_TO_FIND_RARE));
}

function oldFailures({ before, after }: Sides): { cured: Failure[]; lasting: Failure[] } {
  const old = before.failures.filter(isFromRunner);
  const lasts = (test: Failure): boolean => after.failures.some((other) => sameSubject(test, other));
  return { cured: old.filter((test) => !lasts(test)), lasting: old.filter(lasts) };
}

/** Whether the change edits a function that this test calls, as an attempt to fix it would. */
function isAimedAt({ name }: Failure, { testsBefore, editedFunctions = [] }: FixFacts): boolean {
  return testsBefore.some(
    ({ failed, title, calls }) =>
      failed && name.includes(title) && calls.some((call) => editedFunctions.includes(call)),
  );
}

/** The failing tests' files alone serve if, on both sides, they do as in the whole run. */
function atBase(
  evidence: Evidence,
  tests: Failure[],
  { before, after }: Sides,
  suite: Holds,
): Target | Ruling {
  const narrowed = run('unfixed', { command: 'failing' });
  const alone = readingOf(evidence, narrowed);
  if (isRuling(alone)) return alone;
  const failsIn = ({ failures }: Reading): boolean =>
    tests.every((test) => failures.some((other) => sameSubject(test, other)));
  const withChange = failsIn(alone) ? readingOf(evidence, { ...narrowed, tree: 'fixed' }) : undefined;
  if (withChange && isRuling(withChange)) return withChange;
  const failsToo = (test: Failure): boolean => after.failures.some((other) => sameSubject(test, other));
  const serves = withChange?.failures.every(failsToo);
  const isAll = tests.length === before.failures.length;
  return {
    shownBy: serves ? narrowed : run('unfixed'),
    tests: isAll && !serves ? undefined : tests,
    suite,
  };
}
