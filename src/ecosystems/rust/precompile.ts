import { shellCommand } from '../../support/shell.js';
import { programName } from '../paths.js';

const SUBCOMMANDS: [RegExp, string[]][] = [
  [/^(?:t|test|nextest)$/, ['build', '--tests']],
  [/^(?:b|build|r|run)$/, ['build']],
  [/^(?:c|check|clippy)$/, ['check']],
];
const SWITCH = /^(?:--(?:release|workspace|all|all-features|no-default-features)|-r)$/;
const OPTION = /^(?:--(?:features|package|exclude|profile)|-F|-p)(?:=|$)/;

/**
 * Shell text that compiles the dependencies as the command will need them, or null for another command.
 * The project's own targets are placeholders that never compile, so nothing of theirs can be taken as fresh.
 */
export function precompileScript(argv: string[]): string | null {
  const [program, ...rest] = argv;
  const words = rest.filter((word) => !word.startsWith('+'));
  const subcommand = words.find((word) => !word.startsWith('-')) ?? '';
  const build = SUBCOMMANDS.find(([names]) => names.test(subcommand))?.[1];
  if (programName(program) !== 'cargo' || !build) return null;
  const own = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined);
  const options = own.filter(
    (word, index) => SWITCH.test(word) || OPTION.test(word) || takesValue(own[index - 1] ?? ''),
  );
  const command = shellCommand(['cargo', ...build, ...options]);
  // Before 1.74 cargo stops at the first placeholder, and the command compiles the rest.
  return `${command} $(cargo build --help | grep -v unstable | grep -o -m1 -e --keep-going) >/dev/null 2>&1 || true`;
}

function takesValue(word: string): boolean {
  return OPTION.test(word) && !word.includes('=');
}

/** Shell text that builds the tests as a `cargo test` would, or null for another command. */
export function buildTestsScript([program, ...words]: string[]): string | null {
  const own = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined);
  if (programName(program) !== 'cargo' || !own.some((word) => /^(?:t|test)$/.test(word))) return null;
  // What does not compile is for the command to report.
  return `${shellCommand(['cargo', ...own, '--no-run'])} >/dev/null 2>&1 || true`;
}
