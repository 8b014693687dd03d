import { type Failure, isFromRunner, NAME_SEPARATOR, type Reading } from '../../output/reading.js';
import { unmatched } from '../identity/match.js';
import { keyLinesOf, signatureOf } from '../identity/signature.js';
import { isOfCoverage, onlyFailsAfterTests } from './cure.js';

/** What stands between a file, a suite and a test, in each runner's own ids. */
const SEPARATORS = /\s*(?: > | › |::|[/#.\s])\s*/g;

/** Whether `name` stands for this test: its title, a suite or file of it, or its id as its runner takes it. */
export function isChosen({ file = '', name: own }: Pick<Failure, 'file' | 'name'>, name: string): boolean {
  const flat = (text: string): string => text.replace(SEPARATORS, ' ').trim();
  const parts = [file, ...own.split(NAME_SEPARATOR)];
  const runs = parts.flatMap((_, from) =>
    parts.slice(from).map((_, more) => parts.slice(from, from + more + 1).join(' ')),
  );
  // Not every runner says in which file a test failed.
  const wanted = file === '' ? [name, name.replace(/^[^:]+\.\w+::/, '')].map(flat) : [flat(name)];
  // A name without its case stands for all the cases of a table.
  return runs.some((run) =>
    [run, run.replace(/(?:\([^()]*\))?(?:\[.*\])?$/, '')].some((text) => wanted.includes(flat(text))),
  );
}

/** A name for `isChosen` that stands for this test alone. */
export function idOf({ kind, file, name }: Failure): string {
  return kind === 'load' ? (file ?? name) : name;
}

/** The run as if its other failing tests, and the excused failures, did not exist. With none of the chosen ones failing, it passed. */
export function focusOn(reading: Reading, names: string[], excused: Failure[] = []): Reading {
  const isOther = (test: Pick<Failure, 'file' | 'name'>): boolean =>
    !names.some((name) => isChosen(test, name));
  // Some of a suite's tests never meet its threshold for coverage.
  const isCovered = reading.exitCode === 0 || !onlyFailsAfterTests(reading);
  const fresh = excused.length > 0 ? unmatched(reading.failures, excused) : reading.failures;
  const others = reading.failures.filter(
    (failure) =>
      !isCovered ||
      !fresh.includes(failure) ||
      isOfCoverage(failure) ||
      (isFromRunner(failure) && isOther(failure)),
  );
  if (others.length === 0 && isCovered) return reading;
  const failures = reading.failures.filter((failure) => !others.includes(failure));
  const status = failures.length > 0 ? reading : { exitCode: 0, signal: null };
  const failedUnder = (tool: string): number => failures.filter((failure) => failure.tool === tool).length;
  return {
    ...reading,
    exitCode: status.exitCode,
    signal: status.signal,
    signature: failures.length > 0 ? signatureOf(status, failures) : null,
    keyLines: failures.length > 0 ? keyLinesOf(failures) : [],
    failures,
    tests: reading.tests.filter((test) => test.status !== 'failed' || !isOther(test)),
    runners: reading.runners.map((runner) => ({
      ...runner,
      counts: runner.counts && { ...runner.counts, failed: failedUnder(runner.tool) },
      // A file in which the chosen tests pass is listed as failing.
      files: others.some(isFromRunner) ? undefined : runner.files,
    })),
  };
}
