import type { Ecosystem } from './ecosystem.js';
import { ecosystems } from './index.js';
import { programName } from './paths.js';

const LAUNCHERS = ['env', 'time', 'exec', ...ecosystems.flatMap(({ launchers = [] }) => launchers)];

/** Where a command's program stands, after its variables and what only starts it. -1 if it has none. */
export function programAt(words: string[]): number {
  return words.findIndex((word) => !/^(?:\w+=|-)/.test(word) && !LAUNCHERS.includes(word));
}

export function ecosystemOfProgram(word: string): Ecosystem | undefined {
  return ecosystems.find(({ programs }) => programs.includes(programName(word)));
}
