import { type Failure, isFromRunner, type Reading } from '../../output/reading.js';
import { sameSubject, unmatched } from '../identity/match.js';
import { compareReadings } from './compare.js';
import { totalCounts } from './names.js';
import { filePassed, ranFewer, statusesOf } from './statuses.js';

/** How each language says that a function, a field or a module is not there, or takes other arguments. */
const MISSING_NAME =
  /is not a (?:function|constructor)|is not defined|Cannot find module|does not provide an export|\b(?:Import|ModuleNotFound|Name)Error\b|AttributeError: (?:module|type object|'(?!NoneType))|unexpected keyword argument|required (?:positional|keyword-only) argument|NoSuch(?:Method|Field)/;

/**
 * What a run of the same tests shows of the failure in `before`, whatever else fails in it.
 * `recurs`: some of it is there as it was. `unclear`: its tests fail in another way, or were not seen to run.
 */
export function becameOf(before: Reading, after: Reading): 'passed' | 'recurs' | 'unclear' {
  const { result } = compareReadings(before, after, { sameTests: true });
  if (result !== 'different-failure')
    return result === 'passed' ? 'passed' : result === 'same-failure' ? 'recurs' : 'unclear';
  const reported = before.failures.filter(isFromRunner);
  // A package that does not build says no more than its name, whatever the compiler found.
  const telling = reported.filter(({ kind, detail }) => kind === 'test' || detail.length > 0);
  if (unmatched(telling, after.failures).length < telling.length) return 'recurs';
  if (reported.length === 0 || failsAgain(before, after)) return 'unclear';
  const ranInFull =
    !ranFewer(before, after) && ranAnyTest(after) && after.failures.every(({ kind }) => kind === 'test');
  const statuses = statusesOf(before, after);
  const hasPassed = ({ later, failure }: (typeof statuses)[number]): boolean =>
    later === 'passed' ||
    (later === 'unknown' && (ranInFull || (!totalCounts(after) && filePassed(failure.file, after) === true)));
  return statuses.every(hasPassed) && (statuses.length > 0 || ranInFull) ? 'passed' : 'unclear';
}

/** Whether any of the tests or files that failed in `before` fails in `after`, in whatever way. */
export function failsAgain(before: Reading, after: Reading): boolean {
  if (!before.failures.some(isFromRunner)) return after.exitCode !== 0 && !onlyFailsAfterTests(after);
  return after.failures.some((failure) => isAmongFailing(before, failure));
}

/** Whether a failure is of a test that failed in `before`, or of that test's file. */
export function isAmongFailing(before: Reading, failure: Failure): boolean {
  const reported = before.failures.filter(isFromRunner);
  const isOfFile = (old: Failure): boolean =>
    (old.kind !== 'test' || failure.kind !== 'test') && old.file !== undefined && old.file === failure.file;
  return (
    reported.length === 0 ||
    (isFromRunner(failure) && reported.some((old) => sameSubject(old, failure) || isOfFile(old)))
  );
}

export function ranAnyTest(reading: Reading): boolean {
  const counts = totalCounts(reading);
  const hasFailedTest = reading.failures.some(({ kind }) => kind === 'test');
  return hasFailedTest || (counts ? counts.passed > 0 : reading.runners.some(({ files }) => files?.length));
}

/** Every test passed, and something after them set the exit code, as a coverage threshold does. */
export function onlyFailsAfterTests(reading: Reading): boolean {
  const counts = totalCounts(reading);
  const isExplained =
    reading.failures.some(isOfCoverage) || reading.ending.some((line) => /coverage|threshold/i.test(line));
  const hasFault = reading.failures.some(
    (each) => each.kind !== 'output' && each.kind !== 'error-line' && !isOfCoverage(each),
  );
  return counts !== undefined && counts.passed > 0 && counts.failed === 0 && isExplained && !hasFault;
}

export function isOfCoverage({ kind, name }: Failure): boolean {
  return kind === 'diagnostic' && name === 'coverage';
}

export function isMissingName({ detail }: Failure): boolean {
  return detail.slice(0, 3).some((line) => MISSING_NAME.test(line));
}
