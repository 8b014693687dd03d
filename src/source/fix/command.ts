// Follows a command through package scripts, shell scripts and Makefiles to the programs that it starts.
import { posix } from 'node:path';
import { MAKEFILES, recipesOf } from '../../ecosystems/builds/makefile.js';
import { programName } from '../../ecosystems/paths.js';
import { programAt } from '../../ecosystems/programs.js';
import type { ProjectScript, Testing, TestRunner } from '../../ecosystems/testing.js';
import { shellWord } from '../../support/shell.js';
import { chainedIn, commandsIn, type SimpleCommand } from '../../syntax/shell.js';
import type { Tree } from '../tree.js';
import { readIfSmall } from './changes.js';
import { isTestPath } from './check-paths.js';
import { isProgram, type Languages, loadLanguages } from './languages.js';

const MAX_DEPTH = 6;
const MAX_STAGES = 500;
const SHELL = /^(?:ba|z|da)?sh$/;
const ASSIGNMENT = /^\w+=/;

/** One program that the command starts. */
export interface Stage extends SimpleCommand, Context {
  runner?: { language: Testing; runner: TestRunner; argumentsAt: number } | undefined;
}

interface Context {
  /** From the repository's root. */
  cwd: string;
  /** What a shell line needs around it to run as this stage does. Undefined where it cannot run alone. */
  standalone: ((line: string) => string) | undefined;
  launcherOf?: ProjectScript['launcherOf'] | undefined;
}

export interface ExpandedCommand {
  languages: Languages;
  stages: Stage[];
  /** The names of the package scripts that it goes through. */
  scripts: string[];
  /** The shell scripts and Makefiles that it goes through. */
  wrappers: string[];
  /** The files that it names, other than as a test runner's arguments. */
  namedFiles: string[];
}

export async function expandCommand(
  languages: Languages,
  tree: Tree,
  { argv, cwd }: { argv: string[]; cwd: string },
): Promise<ExpandedCommand> {
  const found: ExpandedCommand = { languages, stages: [], scripts: [], wrappers: [], namedFiles: [] };

  async function followScript(script: string, outer: Stage, depth: number): Promise<void> {
    const commands = await commandsIn(script);
    // A loop, a pipe or a condition is lost once its commands are listed.
    const isChain = (await chainedIn(script)).length === commands.length;
    let { cwd } = outer;
    for (const { words, assignments, isSwallowed } of commands) {
      if (words[0]?.value === 'cd') cwd = posix.join(cwd, words[1]?.value ?? '');
      else {
        const standalone = isChain ? outer.standalone : undefined;
        const inherited = {
          assignments: [...outer.assignments, ...assignments],
          isSwallowed: isSwallowed || outer.isSwallowed,
        };
        await follow({ words, cwd, standalone, launcherOf: outer.launcherOf, ...inherited }, depth + 1);
      }
    }
  }

  async function follow(stage: Stage, depth: number): Promise<void> {
    if (depth > MAX_DEPTH || found.stages.length > MAX_STAGES) return;
    const values = stage.words.map(({ value }) => value);
    const start = programAt(values);
    const words = values.slice(Math.max(start, 0));
    const given = stage.words.slice(0, start).filter(({ value }) => ASSIGNMENT.test(value));
    const outer = {
      ...stage,
      assignments: [...stage.assignments, ...given.map(({ value }) => value.replace(/(?<==).*/s, shellWord))],
    };

    const inline = SHELL.test(programName(words[0])) ? words.findIndex((word) => /^-\w*c$/.test(word)) : -1;
    if (inline > 0) return followScript(words[inline + 1] ?? '', outer, depth);
    for (const language of languages) {
      const scripts = await language.scriptsOf?.(words, stage.cwd, tree);
      for (const { name, text, cwd, standalone, launcherOf } of scripts ?? []) {
        found.scripts.push(name);
        await followScript(
          text,
          { ...outer, cwd, launcherOf, standalone: stage.standalone && standalone },
          depth,
        );
      }
      if (scripts) return;
    }
    const wrapper = await wrapperOf(languages, tree, words, stage.cwd);
    if (wrapper && !found.wrappers.includes(wrapper.path)) {
      found.wrappers.push(wrapper.path);
      // What a test starts is the code under test.
      if (!isTestPath(wrapper.path))
        return followScript(wrapper.script, { ...outer, standalone: undefined }, depth);
    }
    const runner = runnerOf(languages, values);
    found.stages.push({ ...stage, runner });
    const named = values.slice(0, runner?.argumentsAt).map((word) => posix.join(stage.cwd, word));
    found.namedFiles.push(...named.filter((path) => tree.has(path)));
  }

  const words = argv.map((value) => ({ value, text: shellWord(value) }));
  await follow({ words, assignments: [], isSwallowed: false, cwd, standalone: (line) => line }, 0);
  return found;
}

/** The files that a command runs and only `after` has, such as a script that shows the bug. */
export async function newFilesRunBy(change: {
  before: Tree;
  after: Tree;
  argv: string[];
  cwd: string;
}): Promise<string[]> {
  const { namedFiles, wrappers } = await expandCommand(await loadLanguages(), change.after, change);
  const isNamed = (path: string): boolean => change.argv.some((word) => word.includes(posix.basename(path)));
  return [...namedFiles, ...wrappers].filter((path) => !change.before.has(path) && isNamed(path));
}

function runnerOf(languages: Languages, words: string[]): Stage['runner'] {
  return languages
    .flatMap((language) =>
      language.runners.map((runner) => ({ language, runner, argumentsAt: runner.argumentsAt(words) })),
    )
    .find(({ argumentsAt }) => argumentsAt > 0);
}

async function wrapperOf(
  languages: Languages,
  tree: Tree,
  words: string[],
  cwd: string,
): Promise<{ path: string; script: string } | undefined> {
  const [program = '', ...rest] = words;
  const operands = rest.filter((word) => !/^-|=/.test(word));
  if (/^(?:g?make|just)$/.test(program)) {
    const names = program === 'just' ? ['justfile', 'Justfile'] : MAKEFILES;
    const path = names.map((name) => posix.join(cwd, name)).find((each) => tree.has(each));
    return path === undefined
      ? undefined
      : { path, script: recipesOf((await readIfSmall(tree, path)) ?? '', operands) };
  }
  const isGivenToShell = SHELL.test(programName(program));
  const path = posix.join(cwd, isGivenToShell ? (operands[0] ?? '') : program);
  const script = isProgram(languages, 'runnerScript', programName(path))
    ? null
    : await readIfSmall(tree, path);
  return script !== null && (isGivenToShell || /^#!.*sh\b/.test(script)) ? { path, script } : undefined;
}
