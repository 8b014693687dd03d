import { type Comparison, type Failure, isFromRunner, type Reading, type Run } from '../../output/reading.js';
import { uniqueBy } from '../../support/collections.js';
import { memoisePair } from '../../support/memoise-pair.js';
import { flatName, isSameFailure, sameSubject, unmatched } from '../identity/match.js';
import { readRun } from '../read-run.js';
import { replacedBySibling, whyHollow } from './hollow.js';
import { namesAllTests } from './names.js';
import { failingTests, filePassed, statusesOf, testsRun } from './statuses.js';
import { passedAsFiles } from './wrapped-files.js';

const MAX_LISTED = 100;
const VALUE_LENGTH = 300;

/** What became of the failure in `before`, a failing run. */
export function compareRuns(before: Run, after: Run): Comparison['result'] {
  return compareReadings(readRun(before), readRun(after)).result;
}

/** `sameTests` says that no test was edited in between, so none can have been renamed. */
export function compareReadings(before: Reading, after: Reading, { sameTests = false } = {}): Comparison {
  return (sameTests ? underSameTests : underAnyTests)(before, after);
}

// The judge reads every run of a sample again after each round.
const underSameTests = memoisePair((before: Reading, after: Reading) => compare(before, after, true));
const underAnyTests = memoisePair((before: Reading, after: Reading) => compare(before, after, false));

function compare(before: Reading, after: Reading, sameTests: boolean): Comparison {
  const unchanged = { passedByName: false, nowPassing: [], newlyFailing: [], changedValues: [] };
  if (after.exitCode !== 0) {
    if (isSameFailure(before, after)) return { ...unchanged, result: 'same-failure' };
    return { ...unchanged, result: 'different-failure', ...explainDifference(before, after) };
  }
  if (before.exitCode === 0 || passedAsFiles(before, after)) return { ...unchanged, result: 'passed' };
  const statuses = statusesOf(before, after);
  const hollow =
    whyHollow(before, after, statuses) ??
    (sameTests ? replacedBySibling(before, after, statuses) : undefined);
  if (hollow) return { ...unchanged, result: 'hollow-pass', hollow };
  const reported = before.failures.filter(isFromRunner);
  const passedByName =
    reported.length > 0 &&
    statuses.every(({ later }) => later !== 'unknown') &&
    reported.every(({ kind, file }) => kind === 'test' || namesAllTests(after) || filePassed(file, after));
  return { ...unchanged, result: 'passed', passedByName, nowPassing: labels(reported) };
}

/** Whether a run shows that it has none of the tests that failed in `before`. */
export function failingTestsAbsent(before: Reading, other: Reading): boolean {
  const failing = failingTests(before);
  if (failing.length === 0 || passedAsFiles(before, other)) return false;
  const present = new Set([...other.tests, ...other.failures].map(({ name }) => flatName(name)));
  if (failing.some(({ name }) => present.has(flatName(name)))) return false;
  if (namesAllTests(other)) return statusesOf(before, other).every(({ later }) => later !== 'passed');
  return (testsRun(other) ?? Infinity) <= (testsRun(before) ?? 0) - failing.length;
}

function explainDifference(
  before: Reading,
  after: Reading,
): Pick<Comparison, 'nowPassing' | 'newlyFailing' | 'changedValues'> {
  const gone = unmatched(before.failures, after.failures).slice(0, MAX_LISTED);
  const added = new Set(unmatched(after.failures, before.failures).slice(0, MAX_LISTED));
  const changedValues: Comparison['changedValues'] = [];
  const statuses = new Map(statusesOf(before, after).map(({ failure, later }) => [failure, later]));
  const resolved = gone.filter((failure) => {
    const successor = [...added].find((other) => other.kind === failure.kind && sameSubject(failure, other));
    if (successor && added.delete(successor)) {
      changedValues.push({
        test: failure.name || 'the command',
        before: difference(failure, successor),
        after: difference(successor, failure),
      });
      return false;
    }
    // A test that stopped failing has not passed if the run never came to it.
    const later = statuses.get(failure);
    const ranInFull = after.failures.every(({ kind }) => kind === 'test') && after.runners.length > 0;
    return (
      later === 'passed' ||
      later === 'renamed' ||
      (later === 'unknown' && ranInFull) ||
      (failure.kind === 'diagnostic' && after.failures.length > 0)
    );
  });
  return { nowPassing: labels(resolved), newlyFailing: labels([...added]), changedValues };
}

function difference(failure: Failure, other: Failure): string {
  const { values } = failure;
  const isOnlyActual =
    values && values.expected === other.values?.expected && values.actual !== other.values.actual;
  const own = failure.detail.filter((line) => !other.detail.includes(line));
  return (isOnlyActual ? values.actual : own.join('\n')).slice(0, VALUE_LENGTH);
}

export function labelOf(failure: Failure): string {
  return isFromRunner(failure) && failure.name
    ? failure.name
    : [failure.name, failure.detail[0]].filter(Boolean).join(': ').slice(0, VALUE_LENGTH);
}

function labels(failures: Failure[]): string[] {
  return uniqueBy(failures.map(labelOf)).slice(0, MAX_LISTED);
}
