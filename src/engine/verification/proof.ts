import {
  compareReadings,
  type FileChange,
  hidesPassingTests,
  type Reading,
  type Reason,
} from '../../failure/index.js';
import { type Attempt, runAttempt } from '../../lab/attempts/attempt.js';
import type { Scenario } from '../../lab/attempts/scenario.js';
import { runSeries } from '../../lab/attempts/series.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { listSome } from '../../support/list-some.js';
import { resultOf } from '../verdict.js';
import { editedInstalledFile } from './file-changes.js';
import { namingScenario } from './naming.js';
import type { FixedTree } from './whole-tree.js';

const NAMING_LABEL = 'fix, with test names';
const PLAIN_SOURCE = /\.([cm]?[jt]sx?|py|java|kt)$/;
const DECIDES_WHAT_RUNS = /conf|setup|test|spec|rc\.|(^|\/)(\.|scripts?\/)/i;

interface Pass {
  scenario: Scenario;
  failure: Reading;
  attempts: Attempt[];
  fixed: FixedTree;
  changes: FileChange[];
  audit: { testsChanged: string[]; reason?: Reason };
  /** The same audit, against another run of the fix. */
  audited(after: Reading): Pass['audit'];
  /** The run with test names, where it was made beside the attempts. */
  named: Attempt | undefined;
}

type Fix = Pick<Pass, 'fixed' | 'changes' | 'audit'>;

/** Whether a pass is likely to need the run with test names: the baseline named no test that passed. */
export function willNeedNames(failure: Reading, fix: Fix): boolean {
  const namesPasses = failure.tests.some(({ status }) => status === 'passed');
  return !namesPasses && (hidesPassingTests(failure) || !countsSuffice(failure, fix));
}

/** Makes that run among others. Crowding may spoil it, and then it is left to be made alone. */
export async function runNamingEarly(
  lab: Lab,
  naming: Scenario,
  failure: Reading,
): Promise<Attempt | undefined> {
  const named = await runAttempt(lab, naming, { label: NAMING_LABEL, live: false });
  return ['unfinished', 'different-failure'].includes(resultOf(failure, named)) ? undefined : named;
}

/**
 * Throws unless the passing attempts show that what failed now works. Returns the extra run that printed
 * the tests' names when that one failed as recorded, which makes the fix flaky.
 */
export async function proveNotHollow(lab: Lab, pass: Pass): Promise<Attempt | null> {
  const { failure, attempts, fixed, changes, audit } = pass;
  const comparisons = attempts.map((attempt) => compareReadings(failure, attempt.reading));
  refuse(comparisons.find((comparison) => comparison.result === 'hollow-pass')?.reason ?? audit.reason);
  const installed = editedInstalledFile(fixed.before.tree, changes);
  if (installed) {
    throw new LabFailure(
      'edits-installed-package',
      `the fix writes ${installed}, which the next install would undo. Change the dependency's version, or verify the fixed library with --package.`,
    );
  }
  let passedByName = comparisons.every((comparison) => comparison.passedByName);
  const needsNames = hidesPassingTests(failure);
  const isSettled = pass.named || passedByName || (countsSuffice(failure, pass) && !needsNames);
  const naming = isSettled ? null : namingScenario(pass.scenario, failure);
  const [named] = naming
    ? await runSeries(lab, naming, { label: NAMING_LABEL, count: 1, failure })
    : [pass.named];
  if (named) {
    const result = resultOf(failure, named);
    if (result === 'same-failure') return named;
    const comparison = compareReadings(failure, named.reading);
    if (result === 'hollow-pass') refuse(comparison.reason);
    if (result === 'passed') refuse(pass.audited(named.reading).reason);
    passedByName ||= result === 'passed' && comparison.passedByName;
  }
  if (needsNames && !passedByName) {
    throw new LabFailure(
      'test-missing',
      "this Node's runner names only the files that pass, and twin did not see the failing tests pass in them. Remove any early exit, then fix the code.",
    );
  }
  await fixed.confirm?.(passedByName);
  noteLostTests(lab, pass);
  return null;
}

/** Removing another test is the author's call, but it must not go unseen. */
function noteLostTests({ journal }: Lab, { failure, attempts }: Pass): void {
  const passedIn = ({ tests }: Reading): string[] =>
    tests.filter(({ status }) => status === 'passed').map(({ name }) => name);
  const passing = new Set(attempts.flatMap(({ reading }) => passedIn(reading)));
  const lost = passing.size > 0 ? passedIn(failure).filter((name) => !passing.has(name)) : [];
  if (lost.length > 0)
    journal.note(`These tests passed without the fix, and were not seen to run with it: ${listSome(lost)}.`);
}

/** With no test or scenario touched, the same tests exist, and the counts show that none was skipped. */
function countsSuffice({ runners }: Reading, { fixed, changes, audit }: Fix): boolean {
  if (runners.some((runner) => runner.quiet)) return false;
  const isPlainEdit = ({ path, before, after }: FileChange): boolean =>
    before !== null && after !== null && PLAIN_SOURCE.test(path) && !DECIDES_WHAT_RUNS.test(path);
  return !fixed.confirm && audit.testsChanged.length === 0 && changes.every(isPlainEdit);
}

function refuse(reason: Reason | undefined): void {
  if (reason) throw new LabFailure(reason.code, reason.message);
}
