import { anyOf, indentedAfter, indentOf, Outline, sumOf, upTo, upToStack } from '../../../output/lines.js';
import { withForwardSlashes } from '../../../output/path-text.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { type Counts, NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { nodeMessage } from './node-assert.js';

const RESULT = /^ *([✔✖﹣⚠▶]) (.+?)(?: \(([\d.]+)ms\))?( # .*)?$/;
const TOTALS = /^ℹ (?:tests|pass|fail|cancelled|skipped|todo) \d+$/;
const FAILURE_LIST = /^(?:✖ failing tests|Failed tests):$/;
const LATE_ERROR = /^[#ℹ] .{0,1000}? This activity created the error "(.*)" and /;
const BUILT_IN_ERROR = /^(?:Type|Range|Syntax|Reference|Assertion|URI|Eval)Error\b/;

/** The spec and dot reporters of `node:test`. */
export const nodeTest: Reader = {
  opens: /^ *✖ /,
  reports: anyOf([/^ *[✔﹣⚠▶ℹ] /, TOTALS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    const hasResults = lines.some((line) => /^ *[✔✖] .* \(\d+\.\d+ms\)$/.test(line));
    if (totals.length === 0 && !hasResults) return null;

    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    const unexplained = new Map<string, string[]>();
    const outline = new Outline();
    let inList = false;
    const idleFiles: string[] = [];
    for (const [index, line] of lines.entries()) {
      if (FAILURE_LIST.test(line)) inList = true;
      const [, mark, title = '', duration, directive] = RESULT.exec(line) ?? [];
      if (!mark || FAILURE_LIST.test(line) || /^\d+ problems? \(/.test(title)) continue;
      inList &&= mark === '✖' || mark === '⚠';
      if (mark === '▶' && !duration) {
        outline.enter(indentOf(line), title);
        continue;
      }
      const name = outline.nameOf(indentOf(line), title);
      const status = statusOf(mark, directive);
      if (status === 'passed' && isFileName(name)) idleFiles.push(withForwardSlashes(name));
      else if (!inList && mark !== '▶') tests.push({ name, status });
      if (status !== 'failed') continue;

      const trace = indentedAfter(lines, index);
      const message = messageOf(trace);
      const fullName = inList ? unexplained.get(title)?.shift() : name;
      if (!inList) unexplained.set(title, [...(unexplained.get(title) ?? []), name]);
      const failure = nodeFailure(fullName ?? title, message, trace);
      if (failure && message.length > 0) failures.push({ ...failure, suitesUnknown: fullName === undefined });
    }
    const runner = {
      tool: 'node:test',
      countsMore: true,
      counts: nodeCounts(totals, idleFiles.length),
      idleFiles,
      quiet: lines.includes('Failed tests:'),
    };
    return { failures: withLateErrors(failures, lines), tests, runner };
  },
};

/** Null for a parent that only repeats the failures of its subtests. */
export function nodeFailure(name: string, message: string[], trace: string[]): Finding | null {
  const [head = '', ...rest] = message;
  if (/^\d+ subtests? failed$/.test(head)) return null;
  // The reporters disagree on what to call a project's own error classes.
  const plainHead = BUILT_IN_ERROR.test(head)
    ? head
    : head.replace(/^\w*(?:Error|Exception)(?: \[\w+\])?: /, '');
  const detail = nodeMessage([plainHead, ...rest], trace);
  return isFileName(name)
    ? { kind: 'load', name, file: name, detail, trace }
    : { kind: 'test', name, detail, trace };
}

/** An error after a test has ended fails its file, which did load. Node names it only in a note. */
export function withLateErrors(failures: Finding[], lines: string[]): Finding[] {
  const late = lines.flatMap((line) => LATE_ERROR.exec(line)?.[1] ?? []);
  if (late.length === 0) return failures;
  return failures.map((failure) =>
    failure.kind === 'load' ? { ...failure, kind: 'hook', name: '', detail: late.toSorted() } : failure,
  );
}

/** Node reports a file that declared no test, or exited early, as one test with the file's name. */
export function isFileName(name: string): boolean {
  return !name.includes(NAME_SEPARATOR) && /^(?:[/~].*|[A-Z]:\\.*|\S+)\.[cm]?[jt]sx?$/.test(name);
}

export function nodeCounts(totals: string[], filesPassed: number): Counts | undefined {
  if (totals.length === 0) return undefined;
  return {
    passed: sumOf(totals, / pass +(\d+)/) - filesPassed,
    failed: sumOf(totals, / (?:fail|cancelled) +(\d+)/),
    skipped: sumOf(totals, / (?:skip|skipped|todo) +(\d+)/),
  };
}

function messageOf(trace: string[]): string[] {
  const lines = upTo(upToStack(trace), /^ +(?:generatedMessage|code|errno): /)
    .map((line) => line.trim())
    .filter(Boolean);
  const bare = /^(?:['"`](.*)['"`]|\[(\w*Error.*)\](?: \{.*)?)$/.exec(lines[0] ?? '');
  return bare ? [bare[1] ?? bare[2] ?? ''] : lines;
}

function statusOf(mark: string, directive: string | undefined): TestResult['status'] {
  if (mark === '﹣') return 'skipped';
  if (directive || mark === '⚠') return 'expected-failure';
  return mark === '✖' ? 'failed' : 'passed';
}
