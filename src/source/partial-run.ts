// Writes the command that runs only some of a command's tests, in their order.
import { posix } from 'node:path';
import type { TestId } from '../ecosystems/testing.js';
import { shellCommand, shellWord } from '../support/shell.js';
import type { Word } from '../syntax/shell.js';
import { expandCommand } from './fix/command.js';
import { loadLanguages } from './fix/languages.js';
import { canRunApart, lineWithWords, selectionsOf, withOptions } from './fix/test-selection.js';
import type { Tree } from './tree.js';

export interface PartialRuns {
  /** A shell line that runs all of the command's tests, and names each as it runs. */
  listing: string;
  /** The same for these alone. `options` are the runner's own. */
  lineFor(tests: TestId[], options: string[]): string;
  /** What a person would type for that, in the command's folder. */
  commandFor(tests: TestId[], options: string[]): string;
  /** Options to try in turn, for a runner that cannot keep the order of a shuffled run. */
  orders: string[][];
  isolatesFiles: boolean;
}

/** Undefined where twin cannot find that runner in the command, or cannot run it apart from the rest. */
export async function partialRunsOf(
  tree: Tree,
  invocation: { argv: string[]; cwd: string },
  tool: string | undefined,
): Promise<PartialRuns | undefined> {
  const languages = await loadLanguages();
  const command = await expandCommand(languages, tree, invocation);
  const runner = languages.flatMap(({ runners }) => runners).find((each) => each.tool === tool);
  const stage = command.stages.find(
    (each) => each.runner?.runner.tool === tool || each.words.some(({ value }) => value === tool),
  );
  const { partial } = runner ?? {};
  if (!partial || !stage || !canRunApart(command, stage)) return undefined;
  const selection = selectionsOf({ command }, tree).find((each) => each.stage === stage);
  const own = (partial.keepsPaths ? selection?.unfiltered : selection?.kept) ?? stage.words;
  const loud = (words: Word[]): Word[] => words.filter(({ value }) => !/^(?:-q+|--quiet)$/.test(value));
  const adding = (words: Word[], options: string[]): Word[] =>
    withOptions(stage, words, shellCommand(options), partial.takesOptionsFirst);
  const wordsFor = (tests: TestId[], options: string[]): Word[] => {
    // A seed that the command names itself must not be given twice.
    const isNew = (option: string): boolean =>
      !own.some(({ value }) => value === option || value === option.split('=')[1]);
    return adding(own, [...options.filter(isNew), ...partial.only(tests)]);
  };
  return {
    listing: lineWithWords(command, stage, adding(loud(stage.words), partial.naming)),
    lineFor: (tests, options) =>
      lineWithWords(command, stage, adding(loud(wordsFor(tests, options)), partial.naming)),
    commandFor(tests, options) {
      const folder = posix.relative(invocation.cwd, stage.cwd);
      const words = wordsFor(tests, options).map(({ text }) => text);
      const line = [...stage.assignments, ...(stage.launcherOf?.(words[0] ?? '') ?? []), ...words].join(' ');
      return folder ? `cd ${shellWord(folder)} && ${line}` : line;
    },
    orders: partial.orders ?? [[]],
    isolatesFiles: partial.isolatesFiles === true,
  };
}
