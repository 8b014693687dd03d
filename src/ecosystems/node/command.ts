import { own, recordOf } from '../../support/shapes.js';
import { allWords } from '../../support/shell-words.js';
import { programName } from '../paths.js';
import type { Manifest } from './manifest.js';
import { scriptsReached } from './scripts.js';

const TOOL_OF_PROGRAM: Record<string, string> = {
  node: 'node',
  nodejs: 'node',
  npm: 'npm',
  npx: 'npm',
  pnpm: 'pnpm',
  pnpx: 'pnpm',
  pn: 'pnpm',
  yarn: 'yarn',
  yarnpkg: 'yarn',
  bun: 'bun',
  bunx: 'bun',
};
const OTHER_LANGUAGE =
  /^(?:python[\d.]*|py|pytest|tox|nox|uvx?|poetry|pip3?|go|cargo|rustc|javac?|mvnw?|gradlew?|ruby|bundle|deno|cmake|ctest|meson)$/;
const FOLDER_OPTION = /^(?:--prefix|--cwd|--dir|-C)(?:=(.*))?$/;

export function toolOf(word: string): string | undefined {
  return own(TOOL_OF_PROGRAM, programName(word));
}

/** `unknown` is a script or a tool such as make, which may run anything. */
export function languageOf(argv: string[]): 'javascript' | 'other' | 'unknown' {
  const [program = ''] = argv;
  if (toolOf(program) || /node_modules[\\/]/.test(program)) return 'javascript';
  if (OTHER_LANGUAGE.test(programName(program))) return 'other';
  return argv.flatMap(wordsOf).some(toolOf) ? 'javascript' : 'unknown';
}

/** The folder that a package manager is sent to, as in `npm --prefix web test` or `cd web && npm test`. */
export function folderArgument(argv: string[]): string {
  const words = toolOf(argv[0] ?? '') ? argv : argv.flatMap(wordsOf);
  const start = words.findIndex((word) => word === 'cd' || (toolOf(word) ?? 'node') !== 'node');
  if (start < 0) return '.';
  if (words[start] === 'cd') return words[start + 1] ?? '.';
  for (let index = start; index < words.length && words[index] !== '--'; index++) {
    const option = FOLDER_OPTION.exec(words[index] ?? '');
    if (option) return (option[1] ?? words[index + 1] ?? '.').replaceAll('\\', '/');
  }
  return '.';
}

/** The words of a command, and of the package scripts that it or an install leads to. */
export function wordsReached(argv: string[], manifests: Manifest[]): string[] {
  const start = [programName(argv[0] ?? ''), ...argv.flatMap(wordsOf), 'install', 'prepare'];
  const texts = scriptsReached(
    start,
    manifests.map(({ scripts }) => recordOf(scripts)),
  );
  return [...new Set([...start, ...texts.flatMap(wordsOf)])];
}

export function toolsAmong(words: string[]): string[] {
  return words.flatMap((word) => own(TOOL_OF_PROGRAM, word) ?? []);
}

function wordsOf(text: string): string[] {
  return allWords(text);
}
