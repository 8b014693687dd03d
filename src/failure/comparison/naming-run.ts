import { baseName } from '../identity/paths.js';
import type { Invocation, Reading } from '../reading.js';
import { hidesPassingTests, withFilesOutput } from './wrapped-files.js';

/** Settings that only make a runner say more. A variable reaches it through any wrapper. */
const VARIABLES: Record<string, [name: string, value: string]> = {
  'go test': ['GOFLAGS', '-v'],
  pytest: ['PYTEST_ADDOPTS', '-rap'],
  // The init script that twin gives Gradle reads this one.
  gradle: ['TWIN_TEST_NAMES', '1'],
  maven: ['MAVEN_OPTS', '-Dsurefire.reportFormat=plain -Dsurefire.useFile=false'],
};
const FLAGS: Record<string, string> = {
  jest: '--verbose',
  vitest: '--reporter=verbose',
  mocha: '--reporter=spec',
  unittest: '-v',
};

/** The same run, with the runner printing every test's name. Null where twin knows no safe way. */
export function namingRun(before: Reading, { argv, env }: Invocation): Invocation | null {
  if (hidesPassingTests(before)) return withFilesOutput({ argv, env });
  for (const { tool } of before.runners) {
    const variable = VARIABLES[tool];
    if (variable) {
      const [name, value] = variable;
      const louder = tool === 'maven' || tool === 'gradle' ? withoutQuiet(argv) : argv;
      return { argv: louder, env: { ...env, [name]: [env[name], value].filter(Boolean).join(' ') } };
    }
    const named = namingArguments(tool, argv, before.scripts);
    if (named && named.join('\0') !== argv.join('\0')) return { argv: named, env };
  }
  return null;
}

function namingArguments(tool: string, argv: string[], scripts: string[]): string[] | null {
  const program = baseName(argv[0] ?? '');
  if (tool === 'cargo test' && program === 'cargo') return withoutQuiet(argv);
  if (tool === 'node:test')
    return argv.map((word) => word.replace(/^--test-reporter=dot$/, '--test-reporter=tap'));
  const flag = FLAGS[tool];
  if (!flag || /^(?:ba|z|da)?sh$|^make$/.test(program)) return null;

  const namesTool = (word: string): boolean => baseName(word).replace(/\.[cm]?js$/, '') === tool;
  const runsScript = /^(?:npm|pnpm|yarn)$/.test(program) && scripts.length === 1 && !argv.includes('exec');
  if (!runsScript) return argv.some(namesTool) && !argv.includes('--') ? [...argv, flag] : null;
  // A package manager adds arguments to the end of the script, so the runner must stand there.
  const words =
    scripts[0]
      ?.split(/&&|\|\||[;|]/)
      .at(-1)
      ?.trim()
      .split(/\s+/) ?? [];
  if (!words.some(namesTool) || words.includes('--')) return null;
  return program === 'npm' && !argv.includes('--') ? [...argv, '--', flag] : [...argv, flag];
}

function withoutQuiet(argv: string[]): string[] {
  return argv.filter((word) => word !== '-q' && word !== '--quiet');
}
