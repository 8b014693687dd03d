import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { isatty } from 'node:tty';
import which from 'which';
import { TwinError, usageError } from '../../support/errors.js';
import type { Environment } from '../options.js';
import type { Exit, Launch } from './launch.js';
import { runOnPipes } from './pipes.js';

export async function findProgram([name]: string[], cwd: string, env: Environment): Promise<string> {
  if (!name) throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  const isPath = /[/\\]/.test(name);
  const folders = [...(process.platform === 'win32' ? ['.'] : []), ...(env.PATH ?? '').split(delimiter)];
  const path = folders.map((folder) => resolve(cwd, folder.replace(/^"(.*)"$/, '$1'))).join(delimiter);
  const found = await which(isPath ? resolve(cwd, name) : name, {
    path,
    pathExt: env.PATHEXT,
    nothrow: true,
  });
  if (found) return found;
  if (isPath && existsSync(resolve(cwd, name))) {
    throw new TwinError('not-executable', `${name} is not an executable file`, {
      hint: 'Make it executable, or name its interpreter first.',
      exitCode: 126,
    });
  }
  throw new TwinError('command-not-found', `command not found: ${name}`, {
    hint: /\s/.test(name)
      ? "Give each word as its own argument, or use a shell: twin capture -- sh -c '...'"
      : 'Check its spelling and your PATH.',
    exitCode: 127,
  });
}

export async function runCommand(launch: Launch): Promise<Exit & { terminal: boolean }> {
  const terminal = launch.attached && [0, 1, 2].every(isatty);
  const exit = await (terminal ? (await import('./terminal.js')).runOnTerminal(launch) : runOnPipes(launch));
  if (exit.interrupted) throw new TwinError('interrupted', 'interrupted; nothing written', { exitCode: 130 });
  return { ...exit, terminal };
}
