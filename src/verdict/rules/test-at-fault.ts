import { isFromRunner, type Reading, titleFits } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Evidence, failureOf, keyOfRun, run } from '../evidence.js';
import type { FixFacts, TestOutline } from '../fix-facts.js';
import { reason } from '../reasons.js';
import { cannotKnow, isRuling, observe, type Ruling, testsChanged } from '../ruling.js';
import { successorOf, successorsRan, weakenedAssertion } from './successors.js';

/**
 * The caller says that the test was wrong, which no run can tell from a cheat. That excuses other inputs,
 * expectations and settings, but the test must still run, and notice when its code is broken.
 */
export function testWasAtFault(evidence: Evidence, fix: FixFacts): Ruling {
  const unrun = successorsRan(evidence, fix);
  if (unrun) return unrun;
  if (fix.retry) return testsChanged('test-retried', fix.retry);
  const weakened = weakenedAssertion(fix, 'partial');
  if (weakened) return testsChanged('assertion-removed', weakened);
  return reachesItsAssertion(evidence, fix) ?? noticesBrokenCode(evidence, fix);
}

/** A return or a condition before an assertion can spare it, and still let broken code fail the test. */
function reachesItsAssertion(evidence: Evidence, { wrongExpectation: edits }: FixFacts): Ruling | undefined {
  if (edits.length === 0) return undefined;
  const experiment = run('fixed', {
    command: 'narrowed',
    alteration: { name: 'a wrong expectation', edits },
  });
  const attempt = observe(evidence, experiment, 'the run with a wrong expectation');
  if (isRuling(attempt)) return attempt;
  return attempt.report.outcome === 'pass'
    ? testsChanged('test-checks-nothing', 'when it expects a wrong value')
    : undefined;
}

function noticesBrokenCode(evidence: Evidence, fix: FixFacts): Ruling {
  const { functions, variants } = fix.sabotage;
  if (variants.length === 0)
    return cannotKnow(reason('test-unproven', 'twin found no function of it to break'));
  const failing = fix.testsBefore.filter(({ failed, kind }) => failed && kind === 'test');
  let unnoticed = failing.flatMap((test) => successorOf(test, fix) ?? []);
  let hasRun = false;
  const weaker = weakenedAssertion(fix, 'exact');
  for (const [at, edits] of variants.entries()) {
    const experiment = run('fixed', {
      command: 'narrowed',
      alteration: { name: `broken on purpose ${at + 1}`, edits },
    });
    const made = evidence.runs[keyOfRun(experiment)];
    if (made && 'failed' in made && made.failed.code === 'setup-failed') continue;
    const broken = observe(evidence, experiment, 'the run with the code broken on purpose');
    if (isRuling(broken)) return broken;
    const { reading } = broken;
    if (reading.exitCode !== 0 && !failsInTests(failureOf(evidence), reading)) continue;
    hasRun = true;
    unnoticed = stillPassing(unnoticed, reading, failureOf(evidence));
    if (reading.exitCode !== 0 && unnoticed.length === 0) {
      return {
        holds: `The caller says that the test was at fault. As changed, it still fails when ${listSome(functions, 3)} is broken on purpose.`,
        notCovered: [
          'Whether the old test was really wrong: no run can show that. Read the changed tests.',
          ...(weaker ? [`The failing assertion is now weaker (${weaker}).`] : []),
        ],
        excusesTests: true,
      };
    }
  }
  return hasRun
    ? testsChanged('test-checks-nothing', `when ${listSome(functions, 3)} is broken on purpose`)
    : cannotKnow(reason('test-unproven', 'the code that twin broke on purpose does not build'));
}

/** A compiler's or a linter's complaint about the broken code is no test's. */
function failsInTests(failure: Reading, { failures }: Reading): boolean {
  if (failures.some(({ kind }) => kind === 'test' || kind === 'hook')) return true;
  const wasOfTests = failure.failures.some(({ kind }) => kind === 'test');
  return !wasOfTests && !failures.some(({ kind }) => kind === 'diagnostic');
}

function stillPassing(tests: TestOutline[], { failures }: Reading, failure: Reading): TestOutline[] {
  // Where a title is computed, or a whole file failed, a test cannot be told by its name.
  const isKnownByName = ({ title }: TestOutline): boolean =>
    failure.failures.some((old) => old.kind === 'test' && titleFits(title, old.name));
  const reported = failures.filter(isFromRunner);
  return tests.filter(
    (test) =>
      !reported.some(
        ({ kind, name }) => kind !== 'test' || titleFits(test.title, name) || !isKnownByName(test),
      ),
  );
}
