import { namingRun, type Reading } from '../../failure/index.js';
import { failingFiles } from '../../source/fix/outlines.js';
import type { SplitFix } from '../../source/fix/split.js';
import {
  lineThatRuns,
  lineThatRunsOnly,
  mainSelection,
  selectionsOf,
} from '../../source/fix/test-selection.js';
import { chainedIn } from '../../syntax/shell.js';
import { type Scenario, withShellLine } from '../attempts/scenario.js';

const ALL_TESTS = { tests: undefined };

/** The same run with the runner asked to print each test's name, where twin knows a way. */
export function withTestNames(scenario: Scenario, failure: Reading): Scenario {
  const { environment, conditions } = scenario;
  const naming = namingRun(failure, {
    argv: conditions.argv,
    env: { ...environment.env, ...conditions.env },
  });
  return naming ? { ...scenario, conditions: { ...conditions, ...naming } } : scenario;
}

/** The run of the failing tests' files alone. Undefined where that would save nothing, or twin cannot write it. */
export function withFailingFilesAlone(scenario: Scenario, fix: SplitFix): Scenario | undefined {
  const { tree } = scenario.environment.subject.snapshot;
  const selection = selectionsOf(fix, tree).length === 1 ? mainSelection(fix, tree) : undefined;
  const files = failingFiles(fix).filter((path) => selection?.known.includes(path));
  const isWorthIt =
    selection &&
    files.length > 0 &&
    files.length < selection.covered.length &&
    !selection.stage.runner?.runner.selectsAll;
  // A fix that changes the scripts or moves the tests would not be run as it is.
  const isIntact = !fix.files.some(
    ({ path, changesChecks, after }) =>
      changesChecks === 'settings' || (changesChecks && after === null && failingFiles(fix).includes(path)),
  );
  return isWorthIt && isIntact ? withShellLine(scenario, lineThatRuns(fix, selection, files)) : undefined;
}

/**
 * The run of the test files that a change edits, or of those that fail, under each stage of the command that
 * runs them. Undefined where the change edits other checks too, those files are all there are, or twin cannot
 * write that run.
 */
export function withTestFilesAlone(
  scenario: Scenario,
  fix: SplitFix,
  which: 'changed' | 'failing',
): Scenario | undefined {
  const { tree } = scenario.environment.subject.snapshot;
  const checks = fix.files.filter(({ changesChecks }) => changesChecks);
  const wanted = which === 'changed' ? checks.map(({ path }) => path) : failingFiles(fix);
  const covered = [fix.before, fix.after]
    .flatMap((side) => selectionsOf(fix, side))
    .flatMap((selection) => selection.covered);
  const isWhole = checks.some(
    ({ path, changesChecks, after }) =>
      changesChecks === 'settings' || (after === null && which === 'failing' && wanted.includes(path)),
  );
  if (isWhole || wanted.length === 0 || !wanted.every((path) => covered.includes(path))) return undefined;
  if (fix.command.stages.length === 1 && covered.every((path) => wanted.includes(path))) return undefined;
  const lines = selectionsOf(fix, tree).flatMap((selection) => {
    const files = wanted.filter((path) => selection.covered.includes(path));
    return files.length > 0 ? [lineThatRunsOnly(fix, selection, files)] : [];
  });
  if (lines.includes(undefined)) return undefined;
  return withShellLine(
    scenario,
    lines.map((line) => (lines.length > 1 ? `(${line})` : line)).join(' && ') || 'true',
  );
}

export function withRelatedTests(scenario: Scenario, fix: SplitFix, related: string[]): Scenario {
  const { tree } = scenario.environment.subject.snapshot;
  const selection = mainSelection(fix, tree);
  const files = related.filter((path) => tree.has(path));
  return withShellLine(
    scenario,
    selection && files.length > 0 ? lineThatRuns(fix, selection, files) : 'true',
    ALL_TESTS,
  );
}

/** A stage runs after those before it, whose output and failures are left out: they may build what it needs. */
export async function withWiderCommand(
  scenario: Scenario,
  also: string,
  stage: number | undefined,
): Promise<Scenario> {
  if (stage === undefined) return withShellLine(scenario, also, ALL_TESTS);
  const stages = await chainedIn(also);
  const earlier = stages.slice(0, stage).map((line) => `{ ${line}\n} >/dev/null 2>&1; set +e`);
  return withShellLine(scenario, [...earlier, stages[stage]].join('\n'), ALL_TESTS);
}
