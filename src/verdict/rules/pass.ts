import {
  compareReadings,
  type Hollow,
  hidesPassingTests,
  isFromRunner,
  type Reading,
} from '../../failure/index.js';
import { resultOf } from '../attempts.js';
import { type Evidence, failureOf, run, seriesOf } from '../evidence.js';
import { isRuling, observe, type Ruling } from '../ruling.js';

export const NAMED = run('fixed', { command: 'named' });

/** What the passing runs with the fix show of the tests that failed. */
export interface Pass {
  hollow: Hollow | undefined;
  byName: boolean;
  /** The one that names the most tests. */
  reading: Reading;
}

export function passOf(evidence: Evidence, { mayAskForNames }: { mayAskForNames: boolean }): Pass | Ruling {
  const failure = failureOf(evidence);
  const readings = seriesOf(evidence, run('fixed')).attempts.map(({ reading }) => reading);
  const pass = passIn(evidence, readings);
  const hasTests = failure.failures.some(isFromRunner);
  // A test whose file is gone may have moved, which only its name can show.
  const mayHaveMoved =
    pass.hollow?.code === 'test-missing' &&
    pass.reading.tests.length === 0 &&
    Boolean(evidence.fix?.checks.length);
  const isSettled = (pass.hollow && !mayHaveMoved) || pass.byName || !hasTests || countsSuffice(evidence);
  if (!mayAskForNames || isSettled) return pass;
  const named = observe(evidence, NAMED, 'the run that names the tests');
  if (isRuling(named)) return named;
  const result = resultOf(failure, named);
  if (result === 'same-failure')
    return { refuses: { outcome: 'flaky', summary: 'With the fix, one more run failed as recorded.' } };
  // The option that names tests can upset a script, which then says nothing about the fix.
  const withNames = result === 'different-failure' ? pass : passIn(evidence, [...readings, named.reading]);
  const isUnseen = hidesPassingTests(failure) && !withNames.byName && !withNames.hollow;
  const subject = "this Node's runner names only the files that pass";
  return isUnseen ? { ...withNames, hollow: { code: 'test-missing', subject } } : withNames;
}

/** Whether a pass is likely to need names: the baseline named no test that passed. */
export function willNeedNames(evidence: Evidence): boolean {
  const { tests, failures } = failureOf(evidence);
  return (
    failures.some(isFromRunner) &&
    !tests.some(({ status }) => status === 'passed') &&
    !countsSuffice(evidence)
  );
}

function passIn(evidence: Evidence, readings: Reading[]): Pass {
  const sameTests = evidence.fix?.checks.length === 0;
  const comparisons = readings.map((reading) => compareReadings(failureOf(evidence), reading, { sameTests }));
  return {
    hollow: comparisons.map(({ hollow }) => hollow).find(Boolean),
    byName: comparisons.some(({ passedByName }) => passedByName),
    reading: readings.reduce((most, other) => (other.tests.length > most.tests.length ? other : most)),
  };
}

/** With no test or setting touched the same tests exist, and the runner's totals show that none was skipped. */
function countsSuffice(evidence: Evidence): boolean {
  const { applied } = evidence;
  const failure = failureOf(evidence);
  const isPlain =
    applied && !('failed' in applied) && applied.isPlainEdit && applied.droppedDiff.length === 0;
  const isOfAllTests = !seriesOf(evidence, run('unfixed')).attempts.some(({ wholeReading }) => wholeReading);
  const hasTotals = failure.runners.every(({ counts, quiet }) => counts && !quiet);
  return Boolean(isPlain) && isOfAllTests && hasTotals && !hidesPassingTests(failure);
}
