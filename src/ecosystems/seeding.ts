import { shellWord } from '../support/shell.js';

/** One source of chance that a number holds still. */
export interface Seeding {
  /** The runner, as bisect names it. */
  name: string;
  /** Such as `jest's seed`. */
  words: string;
  /** Where the runner prints its seed: the one in this output. */
  printedIn?(output: string): string | undefined;
  /** Where nobody does: the runtime that draws one, unless this variable names it. */
  hidden?: { runtime: string; variable: string };
  /** Reaches the runner through any script. A seed is only ever digits and a sign. */
  apply(seed: string): { exports: string; file?: { path: string; content: string } };
  /** The runner's own options for it, under which a part of the tests keeps its order. */
  options?(seed: string): string[];
}

/** Shell text that adds words to a variable. */
export function appendTo(variable: string, words: string): string {
  return `export ${variable}="\${${variable}:+$${variable} }"${shellWord(words)}`;
}
