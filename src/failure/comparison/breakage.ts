import { type Failure, isFromRunner, type Reading } from '../../output/reading.js';
import { uniqueBy } from '../../support/collections.js';
import { isSameFailure, sameSubject, unmatched } from '../identity/match.js';
import { labelOf } from './compare.js';
import { namesAllTests, partOf, titleOf } from './names.js';
import { hidesPassingTests } from './wrapped-files.js';

const MAX_LISTED = 100;

/** A command that names no test has only a label. */
export interface NewFailure {
  label: string;
  failure?: Failure;
}

interface Breakage {
  /** What passed without the fix and fails with it. */
  broken: NewFailure[];
  /** What fails with the fix, and was not seen to run without it. */
  unexplained: NewFailure[];
}

/** Compares two runs of one command, without and with a fix. */
export function findBreakage(before: Reading, after: Reading): Breakage {
  if (after.exitCode === 0 || (before.exitCode !== 0 && isSameFailure(before, after)))
    return { broken: [], unexplained: [] };
  const couldNotLoad = new Set(before.failures.filter(({ kind }) => kind === 'load').map(({ file }) => file));
  const isOld = (failure: Failure): boolean =>
    isFromRunner(failure) &&
    (couldNotLoad.has(failure.file) || before.failures.some((old) => sameSubject(failure, old)));
  const telling = after.failures.filter(
    (failure) => isFromRunner(failure) || ['diagnostic', 'crash'].includes(failure.kind),
  );
  if (telling.length === 0) {
    const label = after.keyLines.at(-1) ?? after.signature ?? '';
    return before.exitCode === 0
      ? { broken: [{ label }], unexplained: [] }
      : { broken: [], unexplained: [{ label }] };
  }
  const fresh = unmatched(telling, before.failures).filter((failure) => !isOld(failure));
  const broken = fresh.filter((failure) => passedIn(before, failure));
  const listed = (failures: Failure[]): NewFailure[] =>
    uniqueBy(failures, labelOf)
      .slice(0, MAX_LISTED)
      .map((failure) => ({ label: labelOf(failure), failure }));
  return {
    broken: listed(broken),
    unexplained: listed(fresh.filter((failure) => !broken.includes(failure))),
  };
}

function passedIn(run: Reading, failure: Failure): boolean {
  const hasRunner = run.runners.some(({ tool }) => tool === failure.tool);
  if (failure.kind !== 'test')
    return run.exitCode === 0 || hasRunner || run.failures.every(({ kind }) => kind === 'test');
  if (namesAllTests(partOf(run, failure.tool)) && !hidesPassingTests(run))
    return run.tests.some(
      ({ name, status }) => status === 'passed' && titleOf(name) === titleOf(failure.name),
    );
  return run.exitCode === 0 || hasRunner;
}
