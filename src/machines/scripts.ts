import type { Upload } from '../backends/backend.js';
import { guestPaths } from '../support/guest-paths.js';
import { printable } from '../support/printable.js';
import { shellCommand, shellWord } from '../support/shell.js';

const envScript = `${guestPaths.root}/env.sh`;
/** What the session's emulator is, whichever terminals show it. */
export const sessionTerm = 'xterm-256color';
export const shellScript = `${guestPaths.root}/shell.sh`;
const bashStartup = `${guestPaths.root}/bashrc`;
/** Sourced, it puts a shell where the command ran, with the command's variables. */
export const enterScript = `${guestPaths.root}/enter.sh`;

// Outside a UTF-8 locale, bash edits a line byte by byte, and Backspace leaves part of a character in it.
// The failure may need the reporter's locale, so UTF-8 holds at the prompt only, until a command starts.
// Each function is passed "$_", so that it stays as it was.
const bashStartupText = `[ ! -f ~/.bashrc ] || . ~/.bashrc
twin_prompt_locale() {
  local letter=é
  [ \${#letter} = 1 ] && return
  twin_locale=\${LC_ALL+=$LC_ALL}
  { LC_ALL=C.UTF-8; } 2>/dev/null
}
twin_command_locale() {
  [ "\${twin_locale+set}" ] || return 0
  if [ "$twin_locale" ]; then LC_ALL=\${twin_locale#=}; else unset LC_ALL; fi 2>/dev/null
  unset twin_locale
}
set -o functrace
trap '[[ \${FUNCNAME-} = twin_* ]] || twin_command_locale "$_"' DEBUG
PROMPT_COMMAND='twin_prompt_locale "$_"'
bind 'set input-meta on' 'set output-meta on' 'set convert-meta off'
`;

export interface Surroundings {
  env: Record<string, string>;
  cwd: string;
  argv: string[];
  umask?: number | undefined;
  /** Shell text for each shell that enters. */
  enter?: string[];
  commit: string;
}

/** The files through which people and agents enter a kept machine. */
export function entryScripts({
  env,
  cwd,
  argv,
  umask = 0o022,
  enter: own = [],
  commit,
}: Surroundings): Upload {
  const exports = Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellWord(value)}`);
  const enter = [
    `. ${envScript}`,
    `umask ${umask.toString(8)}`,
    ...own,
    `cd ${shellWord(cwd)} 2>/dev/null || cd ${guestPaths.repo}`,
  ];
  const banner = `twin: you are in the reporter's environment; commit ${commit.slice(0, 12)}; rerun the failing command with: ${shellCommand(argv)}`;
  const termNote = `twin: TERM is ${sessionTerm} in this shell; the reporter had ${env.TERM}`;
  const greeting = !env.TERM || env.TERM === sessionTerm ? [banner] : [banner, termNote];
  const shell = [
    '#!/bin/sh',
    ...enter,
    '# These describe the terminal in use, not the one that the reporter had.',
    `export TERM=${sessionTerm}; unset COLUMNS LINES`,
    `printf '%s\\n' ${shellCommand(greeting.map((line) => printable(line)))}`,
    `command -v bash >/dev/null && PS1='twin:\\w\\$ ' exec bash --rcfile ${bashStartup} -i`,
    'exec sh -i',
  ];
  const text = (lines: string[]): string => `${lines.join('\n')}\n`;
  return {
    files: [
      { path: envScript, content: text(exports) },
      { path: enterScript, content: text(enter) },
      { path: bashStartup, content: bashStartupText },
      { path: shellScript, content: text(shell), mode: 0o755 },
    ],
  };
}
