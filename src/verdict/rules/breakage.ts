import { type Failure, findBreakage, isMissingName, type Reading, titleFits } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import type { Evidence } from '../evidence.js';
import type { FixFacts } from '../fix-facts.js';
import type { Ruling } from '../ruling.js';
import { passedIn, successorOf, weakenedIn } from './successors.js';

/** One command without the fix, with its code under the original checks, and with all of it. */
interface Sides {
  before: Reading;
  original: Reading;
  after: Reading | undefined;
}

export function breaks(regressions: string[], how: string): Ruling {
  const summary = `The fix breaks what ${how}: ${listSome(regressions)}.`;
  return { refuses: { outcome: 'different-failure', summary, regressions } };
}

/** An old test that the fixed code fails counts if the fix took it away. One that the fix rewrote is named. */
export function droppedTests({ fix }: Evidence, { before, original, after }: Sides): Ruling {
  const broken = findBreakage(before, original).broken;
  // A test of a function that is gone went with it.
  const failing = broken.filter(({ failure }) => failure?.kind === 'test' && !isMissingName(failure));
  const dropped = failing.filter(
    ({ failure }) => fix && failure && isDropped(failure, fix, { original, after }),
  );
  if (dropped.length > 0)
    return breaks(
      dropped.map(({ label }) => label),
      'passed without it, and takes those checks away',
    );
  const rewritten = failing.map(({ label }) => label);
  const unfit = broken.map(({ label }) => label).filter((label) => !rewritten.includes(label));
  const notCovered = [
    ...(rewritten.length > 0
      ? [`The fix rewrites what these tests expect, and fails them as they were: ${listSome(rewritten)}.`]
      : []),
    ...(unfit.length > 0 ? [`These original checks no longer fit the fixed code: ${listSome(unfit)}.`] : []),
  ];
  return { holds: '', notCovered };
}

function isDropped({ name }: Failure, fix: FixFacts, { original, after }: Omit<Sides, 'before'>): boolean {
  const results = after?.tests.filter((test) => test.name === name) ?? [];
  if (results.length > 0 && results.every(({ status }) => status !== 'passed')) return true;
  const test = fix.testsBefore.find(({ kind, title }) => kind === 'test' && titleFits(title, name));
  // Its own source is as it was, so either its snapshot changed or a setting keeps it from running.
  if (!test) return results.length === 0 && (!after || runsLess(after, original));
  const successor = successorOf(test, fix);
  if (!successor || (after && !passedIn(after, successor) && runsLess(after, original))) return true;
  const checksLess =
    successor.literals.length < test.literals.length &&
    (successor.assertions.length < test.assertions.length ||
      successor.literals.every((value) => test.literals.includes(value)));
  return checksLess || weakenedIn(test, successor, 'exact') !== undefined;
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
