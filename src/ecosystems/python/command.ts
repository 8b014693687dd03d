import { allWords } from '../../support/shell-words.js';
import { programName } from '../paths.js';
import { normaliseName, parseRequirements, type Requirement } from './requirement.js';

const INTERPRETER = /^(?:python|pypy)[\d.]*[tw]?$|^py$/;
const MANAGERS = ['uv', 'poetry', 'pipenv', 'pdm', 'hatch', 'tox'];
/** Programs and modules that are named after their package. */
const TOOLS = ['pytest', 'nose2', 'coverage', 'mypy', 'pylint', 'flake8', 'behave', 'black', 'isort'];
const ALIASES = new Map([
  ['py.test', 'pytest'],
  ['nosetests', 'nose'],
  ['django-admin', 'django'],
  ['sphinx-build', 'sphinx'],
]);
const SHELLS = ['sh', 'bash', 'zsh', 'dash', 'cmd', 'pwsh', 'powershell'];

const OTHER_LANGUAGES =
  /^(?:node|np[mx]|pnp[mx]|yarn|bunx?|deno|jest|vitest|mocha|go|cargo|java|mvnw?|gradlew?|cmake|ctest|meson)$/;

/** The command's words, with the script of a `sh -c` taken apart. */
export function wordsOf(argv: string[]): string[] {
  return argv.some((word) => SHELLS.includes(programName(word))) ? argv.flatMap(splitScript) : argv;
}

export function splitScript(script: string): string[] {
  return allWords(script);
}

export function runsOtherLanguage([program = '']: string[]): boolean {
  return OTHER_LANGUAGES.test(programName(program));
}

export function managesEnvironment(word: string): boolean {
  return MANAGERS.includes(programName(word));
}

export function isInterpreter(word: string): boolean {
  return INTERPRETER.test(programName(word));
}

/** The words from the first Python program on, past wrappers such as `env` and `timeout`. Empty without one. */
export function pythonInvocation(words: string[]): string[] {
  const start = words.findIndex(
    (word, index) =>
      !word.includes('=') &&
      (isInterpreter(word) ||
        [...MANAGERS, 'uvx', 'nox'].includes(programName(word)) ||
        toolOf(word) !== undefined ||
        (index === 0 && word.endsWith('.py'))),
  );
  return start < 0 ? [] : words.slice(start);
}

/** Like `pythonInvocation`, but a word that is only an argument, as in `npm test -- python`, does not count. */
export function commandInvocation(argv: string[]): string[] {
  const wrappers = [
    ...SHELLS,
    'env',
    'timeout',
    'time',
    'nice',
    'faketime',
    'xvfb-run',
    'conda',
    'micromamba',
    'mamba',
    'pyenv',
  ];
  const words = wordsOf(argv);
  const invocation = pythonInvocation(words);
  return invocation.length === words.length || wrappers.includes(programName(argv[0] ?? ''))
    ? invocation
    : [];
}

/** The packages that the command itself runs, which a manifest often leaves out. */
export function toolsOf(argv: string[]): string[] {
  const words = wordsOf(argv);
  const runs = words.filter((word, index) => words[index - 1] === '-m' || !/[/\\]/.test(word) || index === 0);
  return [...new Set(runs.flatMap((word) => toolOf(word) ?? []))];
}

/** What `uv run --with` lays over the environment. */
export function overlayOf(argv: string[]): Requirement[] {
  const [program = '', ...words] = commandInvocation(argv);
  if (programName(program) !== 'uv') return [];
  return parseRequirements(
    optionValues(words, '--with').flatMap((list) => list.split(/,(?=[a-z][^\]]*(?:$|\[))/i)),
  );
}

/** The values of an option, written as `--name value` or `--name=value`. */
export function optionValues(words: string[], ...names: string[]): string[] {
  return words.flatMap((word, index) => {
    if (names.includes(word)) return words[index + 1] ?? [];
    return names.some((name) => word.startsWith(`${name}=`)) ? word.slice(word.indexOf('=') + 1) : [];
  });
}

/** Whether `uv run` is told to install an extra or a group. */
export function asksFor(argv: string[], kind: 'extra' | 'group', name: string): boolean {
  const words = wordsOf(argv);
  const named = optionValues(words, `--${kind}`, `--only-${kind}`).map(normaliseName);
  return named.includes(name) || words.includes(`--all-${kind}s`);
}

function toolOf(word: string): string | undefined {
  const name = programName(word).replace(/-[23]$/, '');
  return TOOLS.includes(name) ? name : ALIASES.get(name);
}
