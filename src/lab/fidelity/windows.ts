import { shellWord } from '../../support/shell.js';

export const windowsExtension = /\.(exe|cmd|bat|ps1)$/i;

const takesPatternOrCode = /^(-[egkt]|--(eval|grep|match|test-?name-?pattern)(=.*)?)$/i;
const takesPathList = /^(-cp|-classpath|--class-path|--module-path)$/;
const operators = ['&&', '||', '|', '&', '>', '>>', '<', '2>', '2>&1'];

/** Turns backslashes in paths around, and leaves those of patterns and code. */
export function withForwardSlashes(args: string[]): string[] {
  return args.map((argument, index) => {
    const option = args[index - 1] ?? '';
    if (takesPathList.test(option)) return argument.replaceAll('\\', '/').replaceAll(';', ':');
    const looksLikePath =
      /^[^\\][^|^$+?()"';{}]*$/.test(argument) && !/\\\.(test|spec|[jt]sx?|py)\b/.test(argument);
    const isPattern = [argument, option].some((word) => takesPatternOrCode.test(word));
    return looksLikePath && !isPattern ? argument.replaceAll('\\', '/') : argument;
  });
}

/** The words that `cmd /c` or `powershell -Command` was given, or null for any other command. */
export function shellWords([program = '', ...args]: string[]): string[] | null {
  if (!/(^|[/\\])(cmd|powershell|pwsh)(\.exe)?$/i.test(program)) return null;
  const start = args.findIndex((argument) => /^(\/\/?c|-c|-command)$/i.test(argument)) + 1;
  const rest = args.slice(start);
  if (start === 0 || rest.length === 0) return null;
  if (rest.length > 1) return rest;
  const [given = ''] = rest;
  const isWrapped = args.some((argument) => /^\/s$/i.test(argument)) || /^"[^"]*"$/.test(given);
  const line = isWrapped ? given.replace(/^"(.*)"$/s, '$1') : given;
  const words = line.match(/2>&1|2>|&&|\|\||>>|[&|<>]|(?:"[^"]*"|[^\s"&|<>])+/g) ?? [];
  return words.map((word) => word.replaceAll('"', ''));
}

/** The same words for Linux: one command as it is, and anything more as a script for `sh`. */
export function fromShellWords(words: string[], translate: (argv: string[]) => string[]): string[] {
  if (!words.some((word) => operators.includes(word) || /%\w+%/.test(word))) return translate(words);
  const script: string[] = [];
  let command: string[] = [];
  for (const word of [...words, '&']) {
    if (!operators.includes(word)) {
      command.push(word);
      continue;
    }
    const isFile = /[<>]$/.test(script.at(-1) ?? '');
    if (command.length > 0) script.push(isFile ? redirection(command) : simpleCommand(command, translate));
    script.push(word === '&' ? ';' : word);
    command = [];
  }
  return ['sh', '-c', script.slice(0, -1).join(' ')];
}

function simpleCommand(words: string[], translate: (argv: string[]) => string[]): string {
  const [first = '', ...rest] = words;
  if (/^set$/i.test(first)) return `export ${expanding(rest.join(' '))}`;
  return translate(/^call$/i.test(first) ? rest : words)
    .map(expanding)
    .join(' ');
}

function redirection(words: string[]): string {
  return withForwardSlashes(words)
    .map((word) => (/^nul$/i.test(word) ? '/dev/null' : expanding(word)))
    .join(' ');
}

function expanding(word: string): string {
  const parts = word.split(/%([A-Za-z_]\w*)%/);
  return parts.map((part, index) => (index % 2 ? `"\${${part}}"` : part && shellWord(part))).join('') || "''";
}
