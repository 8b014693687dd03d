import { uniqueBy } from '../collections.js';
import { flatName, isSameFailure, sameSubject, unmatched } from '../identity/match.js';
import { readRun } from '../read-run.js';
import { type Comparison, type Failure, isFromRunner, type Reading, type Run } from '../reading.js';
import { whyHollow } from './hollow.js';
import { namesAllTests, partOf, titleOf } from './names.js';
import { failingTests, fatesOf, filePassed, testsRun } from './passing.js';
import { hidesPassingTests, passedAsFiles } from './wrapped-files.js';

const MAX_LISTED = 100;
const VALUE_LENGTH = 300;

/** What became of the failure in `before`, a failing run. */
export function compareRuns(before: Run, after: Run): Comparison['result'] {
  return compareReadings(readRun(before), readRun(after)).result;
}

export function compareReadings(before: Reading, after: Reading): Comparison {
  const unchanged = { passedByName: false, nowPassing: [], newlyFailing: [], changedValues: [] };
  if (after.exitCode !== 0) {
    if (isSameFailure(before, after)) return { ...unchanged, result: 'same-failure' };
    return { ...unchanged, result: 'different-failure', ...explainDifference(before, after) };
  }
  if (before.exitCode === 0 || passedAsFiles(before, after)) return { ...unchanged, result: 'passed' };
  const fates = fatesOf(before, after);
  const reason = whyHollow(before, after, fates);
  if (reason) return { ...unchanged, result: 'hollow-pass', reason };
  const reported = before.failures.filter(isFromRunner);
  const passedByName =
    reported.length > 0 &&
    fates.every(({ fate }) => fate !== 'unknown') &&
    reported.every(({ kind, file }) => kind === 'test' || namesAllTests(after) || filePassed(file, after));
  return { ...unchanged, result: 'passed', passedByName, nowPassing: labels(reported) };
}

/** What fails in `after` and did not in `before`: two runs of a wider command, without and with a fix. */
export function findRegressions(before: Reading, after: Reading): string[] {
  if (after.exitCode === 0) return [];
  const passed = new Set(
    before.tests.filter(({ status }) => status === 'passed').map(({ name }) => titleOf(name)),
  );
  const couldNotLoad = new Set(before.failures.filter(({ kind }) => kind === 'load').map(({ file }) => file));
  const regressions = unmatched(after.failures, before.failures).filter((failure) => {
    if (!isFromRunner(failure)) return failure.kind === 'diagnostic' || failure.kind === 'crash';
    if (before.failures.some((other) => sameSubject(failure, other))) return false;
    if (failure.kind !== 'test') return true;
    return namesAllTests(partOf(before, failure.tool)) && !hidesPassingTests(before)
      ? passed.has(titleOf(failure.name))
      : !couldNotLoad.has(failure.file);
  });
  if (regressions.length > 0 || before.exitCode !== 0) return labels(regressions);
  return after.failures.some(({ kind }) => kind === 'test')
    ? []
    : [after.keyLines.at(-1) ?? after.signature ?? ''];
}

/** Whether a run shows that it has none of the tests that failed in `before`. */
export function failingTestsAbsent(before: Reading, other: Reading): boolean {
  const failing = failingTests(before);
  if (failing.length === 0 || passedAsFiles(before, other)) return false;
  const present = new Set([...other.tests, ...other.failures].map(({ name }) => flatName(name)));
  if (failing.some(({ name }) => present.has(flatName(name)))) return false;
  if (namesAllTests(other)) return fatesOf(before, other).every(({ fate }) => fate !== 'passed');
  return (testsRun(other) ?? Infinity) <= (testsRun(before) ?? 0) - failing.length;
}

function explainDifference(
  before: Reading,
  after: Reading,
): Pick<Comparison, 'nowPassing' | 'newlyFailing' | 'changedValues'> {
  const gone = unmatched(before.failures, after.failures).slice(0, MAX_LISTED);
  const added = new Set(unmatched(after.failures, before.failures).slice(0, MAX_LISTED));
  const changedValues: Comparison['changedValues'] = [];
  const fates = new Map(fatesOf(before, after).map(({ failure, fate }) => [failure, fate]));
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
    const fate = fates.get(failure);
    const ranInFull = after.failures.every(({ kind }) => kind === 'test') && after.runners.length > 0;
    return (
      fate === 'passed' ||
      fate === 'renamed' ||
      (fate === 'unknown' && ranInFull) ||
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

function labels(failures: Failure[]): string[] {
  const label = (failure: Failure): string =>
    isFromRunner(failure) && failure.name
      ? failure.name
      : [failure.name, failure.detail[0]].filter(Boolean).join(': ').slice(0, VALUE_LENGTH);
  return uniqueBy(failures.map(label)).slice(0, MAX_LISTED);
}
