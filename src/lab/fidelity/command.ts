import { posix } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import { ecosystems } from '../../ecosystems/index.js';
import { isReporterPath, mapPaths } from '../../factors/reporter-paths.js';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand } from '../../support/shell.js';
import { fromShellWords, shellWords, windowsExtension, withForwardSlashes } from './windows.js';

const MAX_SHOWN = 200;
const systemShell = /^(\/usr)?\/bin\/(sh|bash|env)$/;

/** The captured command as a Linux machine can run it. */
export function translateCommand(capsule: Capsule): { argv: string[]; notes: string[] } {
  const { argv: captured, program } = capsule.command;
  const words = capsule.os.platform === 'win32' ? shellWords(captured) : null;
  const translate = (command: string[]): string[] => translateWords(command, capsule);
  const argv = words?.length
    ? fromShellWords(words, translate)
    : translate(program ? captured.with(0, `${guestPaths.repo}/${program}`) : captured);
  const notes: string[] = [];
  if (shellCommand(argv) !== shellCommand(captured)) {
    notes.push(`The command runs here as: ${shellCommand(argv).slice(0, MAX_SHOWN)}`);
  }
  if (argv.some((word) => word.includes('<redacted:'))) {
    notes.push('A secret was removed from the command, which runs with a placeholder instead.');
  }
  const outside = argv
    .slice(1)
    .find((word) => word.startsWith(`${guestPaths.home}/`) || /^[a-z]:\//i.test(word));
  if (outside)
    notes.push(`The command names ${outside.slice(0, MAX_SHOWN)}, which is outside the repository.`);
  return { argv, notes };
}

function translateWords(words: string[], capsule: Capsule): string[] {
  const isWindows = capsule.os.platform === 'win32';
  const [name = '', ...rest] = words.map((word) => mapPaths(word, capsule));
  const program = translateProgram(isWindows ? linuxSpelling(name) : name, capsule);
  const args = isWindows ? withForwardSlashes(rest) : rest;
  const argv = [program, ...args];
  return ecosystems.map(({ translate }) => translate?.(argv, isReporterPath)).find(Boolean) ?? argv;
}

function linuxSpelling(program: string): string {
  const path = program.replaceAll('\\', '/');
  const name = posix.basename(path).replace(windowsExtension, '');
  if (!path.includes('/')) return name.toLowerCase();
  return `${posix.dirname(path)}/${isReporterPath(path) ? name.toLowerCase() : name}`;
}

/** Interpreters and the programs of a virtual environment are on the machine's `PATH`. */
function translateProgram(path: string, { packageManagers }: Capsule): string {
  const folder = posix.dirname(path);
  const isInVenv =
    ecosystems.some(({ files }) => files?.environmentPrograms?.test(folder)) ||
    packageManagers.some(
      ({ environment }) => environment && `/${posix.dirname(folder)}`.endsWith(`/${environment}`),
    );
  const isElsewhere = isReporterPath(path) && !systemShell.test(path);
  return isInVenv || isElsewhere ? posix.basename(path) : path;
}
