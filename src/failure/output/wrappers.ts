import { anyOf } from '../readers/lines.js';

/** What package managers, make and runtimes say around a command. It varies with their versions. */
const WRAPPER_LINE = anyOf([
  /^npm (?:ERR!|error|WARN|warn|notice|info|verbose|timing)(?: |$)/,
  /^\s?(?:\[?ELIFECYCLE\]?|\[?ERR_PNPM_RECURSIVE\w+\]?|\[WARN\])\s|^\sWARN\s/,
  /^(?:yarn (?:run )?v\d|error Command failed|info Visit https|warning \S*package\.json|Done in \d|Exit status \d)/,
  /^(?:error: script ".*" (?:exited|was terminated)|! Corepack |> (?:Task|Configure) )/,
  /^(?:Scope: \d+ of |└─ (?:Done|Failed) in |cache (?:miss|bypass|hit), | ?(?:Tasks|Cached): +\d+ \w+, \d+ total$| +Time: +[\d.]+m?s|\S+#\S+: +(?:ERROR|WARNING) )/,
  /^g?make(?:\[\d+\])?: (?:\*\*\* (?:\[.*\] Error \d|Waiting)|Entering|Leaving)/,
  /^(?:Node\.js v\d|Bun v\d|exit status \d|\(node:\d+\) |\(Use `node --trace|Picked up \w*JAVA\w*OPTIONS)/,
  /^(?:go: downloading |note: run with `RUST_BACKTRACE| +(?:Compiling|Downloading|Downloaded|Finished|Updating|Locking|Blocking) )/,
  /^(?:\[INFO\] )?Download(?:ing|ed) from |^[\u2800-\u28ff]$/,
]);

/** The first of the two lines with which npm and pnpm announce a script. */
const SCRIPT_BANNER = /^(?:>|npm notice run) (?:\S*@\S* )?[\w:.-]+(?: (?:[/~]|[A-Z]:).*)?$/;
export const SCRIPT_LINE = /^(?:>|\$|npm notice run) (\S.*)$/;

export function isWrapperLine(lines: string[], index: number): boolean {
  return (
    WRAPPER_LINE.test(lines[index] ?? '') ||
    isAnnouncement(lines, index) ||
    (isAnnouncement(lines, index + 1) && SCRIPT_BANNER.test(lines[index] ?? ''))
  );
}

/** The commands of the package scripts that ran. */
export function announcedScripts(lines: string[]): string[] {
  return lines.flatMap((line, index) =>
    isAnnouncement(lines, index) ? (SCRIPT_LINE.exec(line)?.[1] ?? []) : [],
  );
}

function isAnnouncement(lines: string[], index: number): boolean {
  const [line = '', previous = '', earlier = ''] = [lines[index], lines[index - 1], lines[index - 2]];
  if (!SCRIPT_LINE.test(line)) return false;
  if (line.startsWith('$')) return index === 0 || WRAPPER_LINE.test(previous) || previous.startsWith('$ ');
  return SCRIPT_BANNER.test(previous) && (earlier === '' || previous.includes('@'));
}
