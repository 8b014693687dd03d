import { blockAfter, indentedAfter } from '../../output/lines.js';
import { diagnostic, type Finding, type Reader } from '../../output/reader.js';

/** gcc, clang, javac and mypy; Go, flake8 and ruff; javac under Maven; kotlinc; MSVC and C#. */
const POSITIONED = [
  /^(\S.{0,300}?\.[\w+]{1,5}):(\d+)(?::\d+)?: (?:fatal )?error: (.+)$/,
  /^(?:vet: )?(\S{1,300}\.(?:go|py)):(\d+):\d+: (.+)$/,
  /^\[ERROR\] (\S.{0,300}?\.java):\[(\d+),\d+\] (?:error: )?(.+)$/,
  /^e: (\S{1,300}\.kts?):(\d+):\d+ (.+)$/,
  /^(\S.{0,300}?\.\w{1,5})\((\d+)(?:,\d+)?\): (?:fatal )?error (CS?\d+: .+)$/,
];
const LINKER = /^\S.{0,300}?: ((?:undefined reference to|multiple definition of) \S[^;]*)/;

export const compilers: Reader = {
  opens:
    /^\S.{0,300}?(?:[\d)]: (?:fatal )?error\b|\.(?:go|py|kts?):\d+:\d+|\.java:\[\d|: undefined reference|: multiple definition)/,
  read(lines) {
    const failures: Finding[] = [];
    for (const [index, line] of lines.entries()) {
      if (!this.opens.test(line)) continue;
      const whole = unwrapped(lines, index);
      const [, file, number, message] = POSITIONED.map((pattern) => pattern.exec(whole)).find(Boolean) ?? [];
      const symbol = LINKER.exec(line)?.[1];
      if (symbol) failures.push(diagnostic('', undefined, [symbol]));
      if (!file || !message) continue;
      const notes = file.endsWith('.go') ? indentedAfter(lines, index) : javaNotes(lines, index);
      // gcc quotes by locale, and its guesses change with its version.
      const text = message.replace(/[‘’]/g, "'").replace(/; did you mean .*\?/, '');
      failures.push(diagnostic(file, number, [text, ...notes]));
    }
    return { failures };
  },
};

/** On a terminal clang wraps a message, and indents the rest by six columns. */
function unwrapped(lines: string[], index: number): string {
  const line = lines[index] ?? '';
  if (!/^\S.{0,300}?\.(?:[ch](?:c|h|pp|xx)?|mm?):\d+:\d+: /.test(line)) return line;
  const rest = blockAfter(lines, index, (next) => !/^ {6}[^\s|^~]/.test(next));
  // Before version 17 the quoted source has no margin, and only the pointer below tells it apart.
  if (/^[ ~]*\^[ ~]*$/.test(lines[index + rest.length + 1] ?? '')) rest.pop();
  return [line, ...rest.map((part) => part.trim())].join(' ');
}

function javaNotes(lines: string[], index: number): string[] {
  return blockAfter(lines, index, (line) => compilers.opens.test(line))
    .slice(0, 5)
    .flatMap(
      (line) =>
        /^(?:\[ERROR\])? +((?:symbol|required|found): .*)$/.exec(line)?.[1]?.replace(/ +/g, ' ') ?? [],
    );
}
