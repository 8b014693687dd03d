// Reads which test files a command runs, and writes the command that runs others in the same way.
import { posix } from 'node:path';
import { programName } from '../../ecosystems/paths.js';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { Word } from '../../syntax/shell.js';
import type { Tree } from '../tree.js';
import type { ExpandedCommand, Stage } from './command.js';
import { isProgram } from './languages.js';
import type { SplitFix } from './split.js';

/** These leave out no test of a run that passes. */
const LEAVES_NOTHING_OUT = /bail|fail|exitfirst|^-[bx]$|^--(?:workspace|all)$/;

export interface Selection {
  stage: Stage;
  /** The runner's test files. */
  known: string[];
  /** Those that the stage runs in full. */
  covered: string[];
  /** Its words, without those that select tests. */
  kept: Word[];
  /** The same with its paths. */
  unfiltered: Word[];
}

/** One for each stage that starts a test runner. */
export function selectionsOf({ command }: Pick<SplitFix, 'command'>, tree: Tree): Selection[] {
  return command.stages.flatMap((stage) => {
    if (!stage.runner) return [];
    const { language, runner, argumentsAt } = stage.runner;
    const local = tree.paths
      .filter((path) => language.testFile.test(path))
      .map((path) => posix.relative(stage.cwd, path))
      .filter((path) => !path.startsWith('../'));
    const kept = stage.words.slice(0, argumentsAt);
    const unfiltered = [...kept];
    const selected: string[] = [];
    let isFiltered = false;
    const rest = stage.words.slice(argumentsAt);
    for (let word = rest.shift(); word; word = rest.shift()) {
      const [option = '', attached] = word.value.split('=');
      const isFilter = runner.filter?.test(option);
      const value =
        (isFilter || runner.takesValue?.test(option)) && attached === undefined ? rest.splice(0, 1) : [];
      const files = option.startsWith('-')
        ? []
        : runner.selectedBy(
            word.value.replace(`${guestPaths.repo}/`, `${posix.relative(stage.cwd, '.') || '.'}/`),
            local,
          );
      const selects = isFilter || runner.switches?.test(word.value);
      if (!selects) unfiltered.push(word, ...value);
      if (selects) isFiltered ||= !LEAVES_NOTHING_OUT.test(option);
      else if (files.length === 0) kept.push(word, ...value);
      else
        isFiltered ||=
          Boolean(runner.selectsAll) ||
          /::|:\d+$/.test(word.value) ||
          Boolean(runner.selectsPart?.test(word.value));
      selected.push(...files);
    }
    const byDefault =
      runner.defaultArgument === undefined ? local : runner.selectedBy(runner.defaultArgument, local);
    const fromRoot = (files: string[]): string[] => files.map((file) => posix.join(stage.cwd, file));
    return [
      {
        stage,
        kept,
        unfiltered,
        known: fromRoot(local),
        covered: isFiltered ? [] : fromRoot(selected.length > 0 ? selected : byDefault),
      },
    ];
  });
}

/** The selection of the runner that reported the failure, if it can be run apart from the rest. */
export function mainSelection(fix: SplitFix, tree: Tree): Selection | undefined {
  const selections = selectionsOf(fix, tree);
  const main =
    selections.find(({ stage }) =>
      fix.failure.runners.some(({ tool }) => tool === stage.runner?.runner.tool),
    ) ?? selections[0];
  return main && canRunApart(fix.command, main.stage) ? main : undefined;
}

export function canRunApart({ stages }: ExpandedCommand, stage: Stage): boolean {
  return stages.slice(0, stages.indexOf(stage) + 1).every(({ standalone }) => standalone);
}

/** As `lineThatRuns`, but undefined where that line would run other files too. */
export function lineThatRunsOnly(
  fix: Pick<SplitFix, 'command'>,
  selection: Selection,
  files: string[],
): string | undefined {
  const { stage, kept } = selection;
  const runner = stage.runner?.runner;
  if (!runner || !canRunApart(fix.command, stage)) return undefined;
  if (!runner.selectsAll) return lineThatRuns(fix, selection, files);
  const only = runner.selectOnly?.(files);
  return only && lineWithWords(fix.command, stage, withOptions(stage, kept, shellCommand(only)));
}

/** A shell line that runs these test files. */
export function lineThatRuns(
  { command }: Pick<SplitFix, 'command'>,
  { stage, kept }: Selection,
  files: string[],
): string {
  const selecting = stage.runner?.runner.select(files.map((file) => posix.relative(stage.cwd, file))) ?? [];
  return lineWithWords(command, stage, withOptions(stage, kept, shellCommand(selecting)));
}

/** A shell line that runs a stage with other words, after the builds and exports that the command has before it. */
export function lineWithWords({ stages, languages }: ExpandedCommand, stage: Stage, words: Word[]): string {
  const isPreparation = ({ runner, words }: Stage): boolean =>
    !runner &&
    !words
      .slice(0, 2)
      .some(
        ({ value }) =>
          programName(value).includes('lint') || isProgram(languages, 'linter', programName(value)),
      );
  const earlier = stages.slice(0, stages.indexOf(stage)).filter(isPreparation);
  return [...earlier, { ...stage, words }].map(lineOf).join(' && ');
}

/** A runner's words with more shell text: first among its arguments, or last before those of the test program. */
export function withOptions({ runner }: Stage, words: Word[], text: string, isFirst = false): Word[] {
  const start = runner?.argumentsAt ?? 0;
  const dashes = words.findIndex(({ value }, at) => value === '--' && at >= start);
  return words.toSpliced(isFirst ? start : dashes < 0 ? words.length : dashes, 0, { text, value: text });
}

function lineOf({ cwd, assignments, words, standalone }: Stage): string {
  const line = [...assignments, ...words.map(({ text }) => text)].join(' ');
  return `cd ${shellWord(posix.join(guestPaths.repo, cwd))} && ${standalone?.(line)}`;
}
