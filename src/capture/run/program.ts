import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import which from 'which';
import { TwinError, usageError } from '../../support/errors.js';
import type { Environment } from '../options.js';

export function findProgram([name]: string[], cwd: string, env: Environment): string {
  if (!name) throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  const variable = /^([A-Za-z_]\w*)=/.exec(name)?.[1];
  if (variable) {
    throw new TwinError('command-not-found', `command not found: ${variable}=… sets a variable`, {
      hint: `Put it before twin, as in: ${variable}=… twin capture -- npm test`,
      exitCode: 127,
    });
  }
  const found = locateProgram(name, cwd, env);
  if (found) return found;
  if (isPath(name) && existsSync(resolve(cwd, name))) {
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

/** The absolute path that a shell in `cwd` would start. */
export function locateProgram(name: string, cwd: string, env: Environment): string | null {
  const folders = [...(process.platform === 'win32' ? ['.'] : []), ...(env.PATH ?? '').split(delimiter)];
  const path = folders.map((folder) => resolve(cwd, folder.replace(/^"(.*)"$/, '$1'))).join(delimiter);
  return which.sync(isPath(name) ? resolve(cwd, name) : name, { path, pathExt: env.PATHEXT, nothrow: true });
}

function isPath(name: string): boolean {
  return /[/\\]/.test(name);
}
