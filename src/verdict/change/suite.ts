// The project's tests at the base and with a change, and the change's own tests on either code.
import {
  type Failure,
  findBreakage,
  isChosen,
  isFromRunner,
  isSameFailure,
  type NewFailure,
  onlyFailsAfterTests,
  type Reading,
  ranAnyTest,
  sameSubject,
  speaksOfTime,
  titleFits,
} from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Evidence, type RunExperiment, run, seriesOf } from '../evidence.js';
import type { FixFacts } from '../fix-facts.js';
import { reason } from '../reasons.js';
import { breaks, droppedTests, labelsOf, runsLess } from '../rules/breakage.js';
import { NAMED } from '../rules/pass.js';
import { cannotKnow, isRuling, missing, observe, type Ruling, testsChanged } from '../ruling.js';

export interface Sides {
  before: Reading;
  after: Reading;
}

/** What the test files that the change edits show. Tests that fail at the base as it was are left out. */
export interface OwnTests {
  /** Their run on the base's code. */
  shownBy: RunExperiment;
  /** They fail on the base's code, and not on the change's. */
  cured: Failure[];
  /** They fail on both. */
  failing: Failure[];
  /** They fail on the base's code without naming a test, as a build does, and pass on the change's. */
  isCuredAsWhole: boolean;
  passesWithoutCode: boolean;
  hasTests: boolean;
  /** Their old versions on the change's code. */
  original?: Reading | undefined;
  /** The caller named the tests to judge. */
  hasChoice: boolean;
  isChosen(test: Failure): boolean;
}

const NEW_CHECKS = run('new-checks', { command: 'changed' });
const WITH_CHANGE = { ...NEW_CHECKS, tree: 'fixed' as const };
const OLD_CHECKS = run('original-checks', { command: 'changed' });
const WHOLE_OLD_CHECKS = run('original-checks');

export function readingOf(evidence: Evidence, experiment: RunExperiment): Reading | Ruling {
  const side = experiment.tree === 'fixed' ? 'with' : 'without';
  const attempt = observe(evidence, experiment, `the run of the tests ${side} the change`);
  return isRuling(attempt) ? attempt : attempt.reading;
}

export function suiteSides(evidence: Evidence, fix: FixFacts): Sides | Ruling {
  const hasTests = fix.checks.length > 0;
  const needed =
    (hasTests && missing(evidence, NEW_CHECKS)) ||
    missing(
      evidence,
      run('fixed'),
      ...(needsOldChecks(evidence, fix) ? [OLD_CHECKS] : []),
      ...(mayMask(fix) ? [WHOLE_OLD_CHECKS] : []),
      ...(hasTests ? [withAttemptsAhead(evidence)] : []),
    );
  if (needed) return needed;
  const [before, after] = [readingOf(evidence, run('unfixed')), readingOf(evidence, run('fixed'))];
  return isRuling(before) ? before : isRuling(after) ? after : { before, after };
}

export function ownTests(evidence: Evidence, fix: FixFacts, whole: Sides): OwnTests | Ruling {
  const { tests: names = [] } = evidence.question;
  const none: OwnTests = {
    ...{
      shownBy: NEW_CHECKS,
      cured: [],
      failing: [],
      isCuredAsWhole: false,
      passesWithoutCode: false,
      hasTests: false,
    },
    hasChoice: names.length > 0,
    isChosen: (test) => names.length === 0 || names.some((name) => isChosen(test, name)),
  };
  if (fix.checks.length === 0) return none;
  const command = commandForOwnTests(evidence, fix, whole.after);
  if (typeof command !== 'string') return command;
  const on = (tree: RunExperiment['tree']): Reading | Ruling => readingOf(evidence, run(tree, { command }));
  const [unfixed, after] = [on('new-checks'), on('fixed')];
  if (isRuling(unfixed)) return unfixed;
  if (isRuling(after)) return after;
  // A suite that fails may stop before it comes to these files.
  const before = whole.before.exitCode === 0 ? whole.before : on('unfixed');
  if (isRuling(before)) return before;
  const alone = seriesOf(evidence, WITH_CHANGE).attempts[0]?.reading;
  const oldChecks =
    alone && passes(alone) && ranAnyTest(alone) ? OLD_CHECKS : run('original-checks', { command });
  const original = needsOldChecks(evidence, fix) ? unlessUnbuilt(readingOf(evidence, oldChecks)) : undefined;
  if (original && isRuling(original)) return original;

  const fresh = unfixed.failures
    .filter(isFromRunner)
    .filter((test) => !failsIn(before, test) && !failsIn(whole.before, test));
  const isUnseen =
    !passes(after) && !after.failures.some(isFromRunner) && !isSameFailure(whole.before, after);
  return {
    ...none,
    shownBy: run('new-checks', { command }),
    cured: isUnseen ? [] : fresh.filter((test) => !failsIn(after, test)),
    failing: fresh.filter((test) => failsIn(after, test) || isUnseen),
    isCuredAsWhole: !passes(unfixed) && !unfixed.failures.some(isFromRunner) && passes(after),
    passesWithoutCode: passes(unfixed),
    hasTests: ranAnyTest(after),
    original,
  };
}

/**
 * The line that runs the changed test files alone is twin's own. It may lack a build, or another file's set-up,
 * so it is used only where it agrees with the project's command.
 */
function commandForOwnTests(
  evidence: Evidence,
  fix: FixFacts,
  whole: Reading,
): 'changed' | 'captured' | Ruling {
  const alone = readingOf(evidence, WITH_CHANGE);
  if (isRuling(alone)) return alone;
  const tests = alone.failures.filter(isFromRunner);
  const failsInWhole =
    isSameFailure(whole, alone) || (tests.length > 0 && tests.every((test) => failsIn(whole, test)));
  // A new test that passes alone and fails among the others is judged where it fails.
  const [unfixed, atBase] = [NEW_CHECKS, run('unfixed')].map(
    (each) => seriesOf(evidence, each).attempts[0]?.reading,
  );
  const isNew = (test: Failure): boolean =>
    Boolean(unfixed && atBase && failsIn(unfixed, test) && !failsIn(atBase, test));
  if (passes(alone) && whole.failures.some(isNew)) return 'captured';
  // A changed file may be a base class or a helper, whose tests run under other files' names.
  if (passes(alone) && unfixed && passes(unfixed) && fix.code.length > 0) return 'captured';
  if (passes(alone) || failsInWhole) return 'changed';
  if (whole.exitCode !== 0) {
    const old = readingOf(evidence, { ...WITH_CHANGE, tree: 'unfixed' });
    if (isRuling(old)) return old;
    if (passes(old) && ranAnyTest(old)) return 'changed';
  }
  if (!tests.some(({ kind }) => kind === 'test')) return 'captured';
  // A test that fails only now and then must not get away.
  const again = missing(evidence, { ...WITH_CHANGE, count: 3 });
  return (
    again ??
    (seriesOf(evidence, WITH_CHANGE).attempts.some(({ reading }) => passes(reading)) ? 'changed' : 'captured')
  );
}

/** What passed at the base passes with the change, also where the change took it away. */
export function suiteIsIntact(
  evidence: Evidence,
  fix: FixFacts,
  { before, after }: Sides,
  own: OwnTests,
): Ruling {
  const isOwn = ({ failure }: NewFailure): boolean => failure !== undefined && isAmong(own.failing, failure);
  const newIn = (reading: Reading): NewFailure[][] => {
    const { broken, unexplained } = findBreakage(before, reading);
    return [broken, unexplained].map((some) => some.filter((each) => !isOwn(each)));
  };
  const [broken = [], unexplained = []] = newIn(after);
  // A change whose own tests fail sets the command's other stages off too.
  if (broken.some(({ failure }) => own.failing.length === 0 || (failure && isFromRunner(failure)))) {
    const again = readingOf(evidence, run('fixed', { count: 2 }));
    if (isRuling(again)) return again;
    const [repeated = []] = newIn(again);
    const both = repeated.filter(({ label }) => labelsOf(broken).includes(label));
    if (both.length > 0) return breaks(both, 'passed at the base');
    const summary = `With the change, these failed once and then passed: ${listSome(labelsOf(broken))}.`;
    return { refuses: { outcome: 'flaky', summary } };
  }
  if (unexplained.length > 0 && own.failing.length === 0 && ranAnyTest(after) === ranAnyTest(before))
    return cannotKnow(reason('unexplained-failure', listSome(labelsOf(unexplained), 2)));
  const unmasked = mayMask(fix) ? unlessUnbuilt(readingOf(evidence, WHOLE_OLD_CHECKS)) : undefined;
  if (unmasked && isRuling(unmasked)) return unmasked;
  const failsAsItWas =
    (own.original && !passes(own.original)) || (unmasked && findBreakage(before, unmasked).broken.length > 0);
  const dropped = failsAsItWas ? keepsOldTests(evidence, fix, before) : { holds: '' };
  if (!('holds' in dropped)) return dropped;

  const lasting = after.failures.filter((failure) => isFromRunner(failure) && failsIn(before, failure));
  const stop = after.exitCode !== 0 && !after.failures.some(isFromRunner) && own.failing.length === 0;
  return {
    holds:
      after.exitCode === 0
        ? "The project's tests pass with the change."
        : "The project's tests show no new failure.",
    notCovered: [
      ...(dropped.notCovered ?? []),
      ...(lasting.length > 0
        ? [`These tests fail on both sides: ${listSome([...new Set(lasting.map(({ name }) => name))])}.`]
        : []),
      ...(stop
        ? [
            `The command fails on both sides, which may keep tests from running (${after.keyLines[0] ?? `exit ${after.exitCode}`}).`,
          ]
        : []),
      ...(needsOldChecks(evidence, fix) && !own.original
        ? ['The tests as they were: they no longer build.']
        : []),
    ],
  };
}

/** Only whole runs, with names, tell a test that was rewritten from one that was taken away. */
function keepsOldTests(evidence: Evidence, fix: FixFacts, before: Reading): Ruling {
  const needed = missing(evidence, WHOLE_OLD_CHECKS, NAMED);
  if (needed) return needed;
  const [original, after] = [readingOf(evidence, WHOLE_OLD_CHECKS), readingOf(evidence, NAMED)];
  if (isRuling(original)) return original;
  if (isRuling(after)) return after;
  const ruling = droppedTests(evidence, { before, original, after }, WHOLE_OLD_CHECKS);
  const broken = ('refuses' in ruling && ruling.refuses.regressions) || [];
  if (broken.length === 0 || !broken.every((name) => isReplaced(name, fix))) return ruling;
  // No run can tell a behaviour that was meant to change from one that broke.
  return evidence.question.testAtFault
    ? {
        holds: '',
        notCovered: [
          `These tests were said to be wrong, and the code fails them as they were: ${listSome(broken)}.`,
        ],
      }
    : testsChanged('old-test-replaced', listSome(broken));
}

/** Whether the change writes a test of much the same name in its place. */
function isReplaced(name: string, { testsBefore, testsAfter }: FixFacts): boolean {
  const old = testsBefore.find(({ kind, title }) => kind === 'test' && titleFits(title, name));
  const stem = old?.title.slice(0, Math.ceil(old.title.length * 0.7));
  return (
    stem !== undefined && testsAfter.some(({ file, title }) => file === old?.file && title.startsWith(stem))
  );
}

/** Tests that are only appended leave the old ones in the whole run as they were, unless its totals say otherwise. */
function needsOldChecks(
  evidence: Evidence,
  { rewritesChecks, code, testEdits, sideEffect }: FixFacts,
): boolean {
  if (!rewritesChecks || code.length === 0) return false;
  const [before, after] = [run('unfixed'), run('fixed')].map(
    (each) => seriesOf(evidence, each).attempts[0]?.reading,
  );
  if (testEdits !== 'appends' || sideEffect || before?.exitCode !== 0) return true;
  return after !== undefined && runsLess(after, before);
}

/**
 * Tests that fail without the code will need all their attempts with it, so those can share the cores now.
 * The whole run is one of them.
 */
function withAttemptsAhead(evidence: Evidence): RunExperiment {
  const count = evidence.question.attempts - 1;
  const unfixed = seriesOf(evidence, NEW_CHECKS).attempts[0]?.reading;
  if (count === 0 || !unfixed || passes(unfixed) || speaksOfTime(unfixed)) return WITH_CHANGE;
  // With a quiet runner one attempt has to name its tests, which takes another command.
  return unfixed.runners.some(({ quiet }) => quiet)
    ? WITH_CHANGE
    : { ...WITH_CHANGE, count, addsToWhole: true };
}

/** A stub in one test file can reach the tests of any other, so only the whole suite without it can tell. */
function mayMask({ sideEffect, code }: FixFacts): boolean {
  return sideEffect !== undefined && code.length > 0;
}

/** A build may compile the tests, and then the old ones stop it. */
function unlessUnbuilt(reading: Reading | Ruling): Reading | Ruling | undefined {
  return isRuling(reading) && 'refuses' in reading && reading.refuses.reason?.code === 'setup-failed'
    ? undefined
    : reading;
}

/** Part of a suite misses a coverage threshold, which is no fault of the change. */
function passes(reading: Reading): boolean {
  return reading.exitCode === 0 || onlyFailsAfterTests(reading);
}

function failsIn({ failures }: Reading, test: Failure): boolean {
  return isAmong(failures.filter(isFromRunner), test);
}

/** A file that does not load stands for all its tests. */
function isAmong(failures: Failure[], test: Failure): boolean {
  const isOfFile = (other: Failure): boolean =>
    (other.kind === 'load' || test.kind === 'load') && other.file !== undefined && other.file === test.file;
  return failures.some((other) => sameSubject(test, other) || isOfFile(other));
}
