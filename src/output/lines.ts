import { GAPS } from './gaps.js';
import { type Counts, NAME_SEPARATOR } from './reading.js';

/** Bounds the work on output in which every line opens a block. */
const LONGEST_BLOCK = 5000;

const STACK_FRAME =
  /^\s*(?:at (?:\S.*(?::\d+\)?|\))|<anonymous>|async \S+)(?: \{)?$|❯ .*:\d+:\d+$|\.\.\. \d+ (?:more|lines matching))/;

export function anyOf(patterns: RegExp[], flags = ''): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** The lines after `start`, up to the first for which `ends` holds. */
export function blockAfter(lines: string[], start: number, ends: (line: string) => boolean): string[] {
  let end = start + 1;
  while (end < lines.length && end - start < LONGEST_BLOCK && !ends(lines[end] ?? '')) end++;
  // A block that runs into a gap keeps its mark, which says that it is cut short.
  return lines.slice(start + 1, lines[end] === GAPS.failures ? end + 1 : end);
}

/** The lines after `start` that are indented further than it. */
export function indentedAfter(lines: string[], start: number): string[] {
  const indent = indentOf(lines[start] ?? '');
  return blockAfter(lines, start, (line) => line !== '' && indentOf(line) <= indent);
}

/** The lines before the first that matches. */
export function upTo(lines: string[], pattern: RegExp): string[] {
  const end = lines.findIndex((line) => pattern.test(line));
  return end < 0 ? lines : lines.slice(0, end);
}

export function upToStack(lines: string[]): string[] {
  return upTo(lines, STACK_FRAME);
}

export function isStackFrame(line: string): boolean {
  return STACK_FRAME.test(line);
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

export function matchesIn(lines: string[], pattern: RegExp): { match: RegExpExecArray; index: number }[] {
  const found = [];
  for (const [index, line] of lines.entries()) {
    const match = pattern.exec(line);
    if (match) found.push({ match, index });
  }
  return found;
}

/** Adds up a number over the lines of totals. Each pattern captures one. */
export function sumOf(lines: string[], pattern: RegExp): number {
  const matches = [...lines.join('\n').matchAll(new RegExp(pattern, 'gm'))];
  return matches.reduce((sum, match) => sum + Number(match[1]), 0);
}

/** Reads totals written as `3 failed, 1 passed`, in the words of any runner. */
export function countsIn(lines: string[]): Counts | undefined {
  if (lines.length === 0) return undefined;
  return {
    passed: sumOf(lines, /\b(\d+) (?:tests? )?pass/),
    failed: sumOf(lines, /\b(\d+) (?:tests? |hooks? )?(?:fail|error|uncaught|unhandled)/),
    skipped: sumOf(
      lines,
      /\b(\d+) (?:tests? )?(?:skip|todo|pending|ignored|filtered|deselected|xfailed|xpassed|known|expected fail)/,
    ),
  };
}

/** Follows the nesting of suites in a report that shows it by indentation. */
export class Outline {
  private readonly open: { indent: number; title: string }[] = [];

  enter(indent: number, title: string): void {
    this.leave(indent);
    this.open.push({ indent, title });
  }

  /** Closes the suites at this depth and below. */
  leave(indent: number): void {
    while ((this.open.at(-1)?.indent ?? -1) >= indent) this.open.pop();
  }

  nameOf(indent: number, title: string): string {
    this.leave(indent);
    return [...this.open.map((suite) => suite.title), title].join(NAME_SEPARATOR);
  }
}
