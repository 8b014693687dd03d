import type { Failure, Reading, TestResult } from '../../output/reading.js';
import { sameText } from '../../output/wildcards.js';
import { groupBy, uniqueBy, without } from '../../support/collections.js';
import { flatName } from '../identity/match.js';
import { samePath } from '../identity/paths.js';
import {
  areCasesOfOneTest,
  areSimilar,
  failingTools,
  namesAllTests,
  partOf,
  titleOf,
  totalCounts,
} from './names.js';

/** What became of a test that failed. `unknown`: the run does not name all its tests. */
export type LaterStatus = TestResult['status'] | 'renamed' | 'missing' | 'unknown';

export type Statuses = { failure: Failure; later: LaterStatus }[];

/** Finds each test that failed in `before` among the results of `after`. */
export function statusesOf(before: Reading, after: Reading): Statuses {
  return failingTools(before).flatMap((tool) => statusesUnder(partOf(before, tool), partOf(after, tool)));
}

function statusesUnder(before: Reading, after: Reading): Statuses {
  const failures = failingTests(before);
  const title = ({ name }: { name: string }): string => titleOf(name);
  const passedBefore = before.tests.filter(({ status }) => status === 'passed');
  // A namesake that passed all along cannot stand in for the test that failed.
  const fresh = new Set(
    without(
      after.tests.filter(({ status }) => status === 'passed'),
      passedBefore,
      ({ name }) => name,
    ),
  );
  const known = new Set(before.tests.map(({ name }) => name));
  const byTitle = groupBy(after.tests, title);
  const isComplete = namesAllTests(after);
  const isNewTrustworthy = namesAllTests(before) || !ranFewer(before, after);
  const isSameSize = ranAsMany(before, after);
  const titleSurplus = groupBy(
    without(
      [...fresh],
      without(passedBefore, after.tests, ({ name }) => name),
      title,
    ),
    title,
  );

  const ownResults = failures.map((failure) => {
    const isOwn = (test: TestResult): boolean =>
      sameText(flatName(test.name), flatName(failure.name)) &&
      (!test.file || !failure.file || samePath(test.file, failure.file));
    const own = (byTitle.get(title(failure)) ?? after.tests).filter(isOwn);
    const pass = own.find((test) => fresh.delete(test));
    return { failure, own, pass };
  });
  return ownResults.map(({ failure, own, pass }) => {
    const wasInverted = before.tests.some(({ name, inverted }) => inverted && name === failure.name);
    const isNowInverted = pass?.inverted && !wasInverted && before.tests.length > 0;
    if (pass) return { failure, later: isNowInverted ? 'expected-failure' : 'passed' };
    const marked = own.find(({ status }) => status !== 'passed');
    if (marked) return { failure, later: marked.status };
    const isSuccessor = (test: TestResult): boolean =>
      title(test) === title(failure)
        ? titleSurplus.has(title(test))
        : !known.has(test.name) &&
          areSimilar(title(test), title(failure)) &&
          (isSameSize || !areCasesOfOneTest(title(test), title(failure)));
    const successor = isNewTrustworthy ? [...fresh].find(isSuccessor) : undefined;
    if (successor && fresh.delete(successor)) return { failure, later: 'renamed' };
    return { failure, later: isComplete ? 'missing' : 'unknown' };
  });
}

/** One entry for each test, however many of its assertions failed. */
export function failingTests({ failures }: Reading): Failure[] {
  return uniqueBy(
    failures.filter(({ kind }) => kind === 'test'),
    ({ file, name }) => `${file} ${name}`,
  );
}

/** How many tests ran to a result, where the runner counts them. */
export function testsRun(reading: Reading): number | undefined {
  const counts = totalCounts(reading);
  return counts && counts.passed + (reading.partial ? counts.failed : failingTests(reading).length);
}

export function ranFewer(before: Reading, after: Reading): boolean {
  return (testsRun(after) ?? Infinity) < (testsRun(before) ?? 0);
}

export function ranAsMany(before: Reading, after: Reading): boolean {
  return (testsRun(after) ?? after.tests.length) === (testsRun(before) ?? before.tests.length);
}

/** Whether tests of this file, class or package passed. Undefined if the run does not say. */
export function filePassed(file: string | undefined, { runners, tests }: Reading): boolean | undefined {
  if (file && runners.some(({ idleFiles }) => idleFiles?.some((idle) => samePath(idle, file)))) return false;
  const passed = tests.filter(({ status }) => status === 'passed');
  const listed = runners
    .flatMap(({ files }) => files ?? [])
    .concat(passed.flatMap((test) => test.file ?? []));
  if (!file || (listed.length === 0 && !runners.some(({ files }) => files))) return undefined;
  return listed.some((other) => samePath(other, file) || other.endsWith(`.${file}`));
}
