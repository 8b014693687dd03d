import type { Upload } from '../backends/backend.js';
import { guestPaths } from '../support/guest-paths.js';
import { printable } from '../support/printable.js';
import { shellCommand, shellWord } from '../support/shell.js';

const envScript = `${guestPaths.root}/env.sh`;
export const shellScript = `${guestPaths.root}/shell.sh`;
/** Sourced, it puts a shell where the command ran, with the command's variables. */
export const enterScript = `${guestPaths.root}/enter.sh`;

export interface Surroundings {
  env: Record<string, string>;
  cwd: string;
  argv: string[];
  umask?: number | undefined;
  commit: string;
}

/** The files through which people and agents enter a kept machine. */
export function entryScripts({ env, cwd, argv, umask = 0o022, commit }: Surroundings): Upload {
  const exports = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellWord(value)}`);
  const enter = [
    `. ${envScript}`,
    `umask ${umask.toString(8)}`,
    `cd ${shellWord(cwd)} 2>/dev/null || cd ${guestPaths.repo}`,
  ];
  const banner = `twin: you are in the reporter's environment; commit ${commit.slice(0, 12)}; rerun the failing command with: ${shellCommand(argv)}`;
  const shell = [
    '#!/bin/sh',
    ...enter,
    `printf '%s\\n' ${shellWord(printable(banner))}`,
    `command -v bash >/dev/null && PS1='twin:\\w\\$ ' exec bash -i`,
    'exec sh -i',
  ];
  const text = (lines: string[]): string => `${lines.join('\n')}\n`;
  return {
    files: [
      { path: envScript, content: text(exports) },
      { path: enterScript, content: text(enter) },
      { path: shellScript, content: text(shell), mode: 0o755 },
    ],
  };
}
