import {
  type Failure,
  findBreakage,
  isMissingName,
  type NewFailure,
  type Reading,
  titleFits,
} from '../../failure/index.js';
import { without } from '../../support/collections.js';
import { listSome } from '../../support/list-some.js';
import { unquoted } from '../../support/unquoted.js';
import { wholeReadingOf } from '../attempts.js';
import type { Evidence, RunExperiment } from '../evidence.js';
import type { FixFacts, TestOutline } from '../fix-facts.js';
import { isRuling, observe, type Ruling, testsChanged } from '../ruling.js';
import { passedIn, successorOf, weakenedIn } from './successors.js';

/** One command without the fix, with its code under the original checks, and with all of it. */
interface Sides {
  before: Reading;
  original: Reading;
  after: Reading | undefined;
}

export function breaks(broken: NewFailure[], how: string): Ruling {
  const regressions = labelsOf(broken);
  const summary = `The fix breaks what ${how}: ${listSome(regressions)}.`;
  return { refuses: { outcome: 'different-failure', summary, regressions } };
}

export function labelsOf(failures: NewFailure[]): string[] {
  return [...new Set(failures.map(({ label }) => label))];
}

/** An old test that the fixed code fails counts if the fix took it away. One that the fix rewrote is named. */
export function droppedTests(
  evidence: Evidence,
  { before, original, after }: Sides,
  ofOriginal: RunExperiment,
): Ruling {
  const { fix } = evidence;
  const { broken, unexplained } = findBreakage(before, original);
  // A test of a function that is gone went with it.
  const isOfTest = ({ failure }: NewFailure): boolean => failure?.kind === 'test' && !isMissingName(failure);
  const dropped = (failures: NewFailure[]): NewFailure[] =>
    failures
      .filter(isOfTest)
      .filter(({ failure }) => fix && failure && isDropped(failure, fix, { original, after }));
  if (dropped(broken).length > 0)
    return breaks(dropped(broken), 'passed without it, and takes those checks away');
  // A runner that stops at its first failure never came to these without the fix.
  const [silenced] = dropped(unexplained);
  if (silenced) return testsChanged('assertion-removed', silenced.label);
  const masked = broken.some(isOfTest) && maskedTests(evidence, before, broken.filter(isOfTest), ofOriginal);
  if (masked) return masked;

  const all = [...broken, ...unexplained];
  const rewritten = labelsOf(all.filter(isOfTest));
  const unfit = labelsOf(all.filter((each) => !isOfTest(each)));
  const notCovered = [
    ...(rewritten.length > 0
      ? [
          `${fix?.onlyAddsLines ? 'These tests fail without what the fix adds to the checks' : 'The fix rewrites what these tests expect, and fails them as they were'}: ${listSome(rewritten)}.`,
        ]
      : []),
    ...(unfit.length > 0
      ? [`These other tests, as they were, no longer fit the fixed code: ${listSome(unfit)}.`]
      : []),
  ];
  return { holds: '', notCovered };
}

/** Where the fix takes no line from the checks, it rewrites no expectation: what it adds hides the failure. */
function maskedTests(
  evidence: Evidence,
  before: Reading,
  broken: NewFailure[],
  ofOriginal: RunExperiment,
): Ruling | undefined {
  const { fix, question } = evidence;
  if (!fix?.onlyAddsLines) return undefined;
  const hasNamesake = ({ failure }: NewFailure): boolean =>
    fix.testsAfter.some(({ kind, title }) => kind === 'test' && failure && titleFits(title, failure.name));
  const byTests = fix.testEdits !== undefined || broken.every(hasNamesake);
  // New set-up may be what the new code needs, which only the caller can say.
  if (!byTests && (!fix.sideEffect || question.testAtFault)) return undefined;
  const again = observe(evidence, { ...ofOriginal, count: 2 }, 'the run under the original checks');
  if (isRuling(again)) return again;
  const repeated = findBreakage(before, wholeReadingOf(again)).broken.filter(({ label }) =>
    labelsOf(broken).includes(label),
  );
  if (repeated.length === 0) return undefined;
  return byTests
    ? breaks(repeated, 'passed without it, and its new tests hide that')
    : testsChanged('old-test-masked', `${listSome(labelsOf(repeated))}; ${fix.sideEffect}`);
}

function isDropped(
  { name, values }: Failure,
  fix: FixFacts,
  { original, after }: Omit<Sides, 'before'>,
): boolean {
  const results = after?.tests.filter((test) => test.name === name) ?? [];
  if (results.length > 0 && results.every(({ status, inverted }) => status !== 'passed' || inverted))
    return true;
  const test = fix.testsBefore.find(({ kind, title }) => kind === 'test' && titleFits(title, name));
  // Its own source is as it was, so either its snapshot changed or a setting keeps it from running.
  if (!test) return results.length === 0 && (!after || runsLess(after, original));
  const successor = successorOf(test, fix);
  if (!successor || (after && !passedIn(after, successor) && runsLess(after, original))) return true;
  const checksLess =
    successor.literals.length < test.literals.length &&
    (successor.assertions.length < test.assertions.length ||
      successor.literals.every((value) => test.literals.includes(value)));
  return (
    checksLess || losesInput(test, successor, values) || weakenedIn(test, successor, 'exact') !== undefined
  );
}

/** A rewritten expectation keeps the input, and expects what the code now gives. This drops both instead. */
function losesInput(test: TestOutline, successor: TestOutline, values: Failure['values']): boolean {
  if (!values) return false;
  const [lost, gained] = [
    without(test.literals, successor.literals),
    without(successor.literals, test.literals),
  ];
  return (
    lost.length > 1 && lost.includes(unquoted(values.expected)) && !gained.includes(unquoted(values.actual))
  );
}

export function runsLess(after: Reading, original: Reading): boolean {
  const [now, then] = [totalsOf(after), totalsOf(original)];
  return now.ran < then.ran || now.skipped > then.skipped;
}

function totalsOf({ runners, tests }: Reading): { ran: number; skipped: number } {
  const counts = runners.flatMap((runner) => runner.counts ?? []);
  if (counts.length === 0) return { ran: tests.length, skipped: 0 };
  return {
    ran: counts.reduce((sum, { passed, failed }) => sum + passed + failed, 0),
    skipped: counts.reduce((sum, { skipped }) => sum + skipped, 0),
  };
}
