import { anyOf, blockAfter, countsIn, matchesIn } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { groupBy } from '../../../support/collections.js';

const STARTED = /^test (.+?)( - (?:should panic|compile(?: fail)?))? \.\.\.(?: (.*))?$/;
const OUTCOME = /^(ok|FAILED|ignored)(?:$|, )/;
const OUTPUT = /^---- (.+) stdout ----$/;
const TOTALS = /^test result: /;
export const PANIC = /^thread '(.+?)'(?: \(\d+\))? panicked at (.*)$/;

export const cargoTest: Reader = {
  opens: anyOf([OUTPUT, PANIC, /^failures:$/]),
  reports: /^(?:test |ok$|running \d+ tests?$)/,
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0 && !lines.some((line) => STARTED.test(line))) return null;
    const tests = readResults(lines);
    const listed = matchesIn(lines, /^failures:$/).flatMap(({ index }) =>
      blockAfter(lines, index, (line) => !line.startsWith('    ')),
    );
    const failed = new Set([
      ...listed.map((id) => nameOf(id.trim())),
      ...tests.filter(({ status }) => status === 'failed').map(({ name }) => name),
    ]);
    const panics = groupBy(matchesIn(lines, PANIC), ({ match }) => nameOf(match[1] ?? ''));
    const outputs = groupBy(matchesIn(lines, OUTPUT), ({ match }) => nameOf(match[1] ?? ''));

    const failures = [...failed].map((name): Finding => {
      const panic = panics.get(name)?.at(-1);
      if (panic) return { kind: 'test', name, ...readPanic(lines, panic.index) };
      const start = outputs.get(name)?.[0]?.index ?? lines.length;
      const trace = blockAfter(lines, start, (line) => OUTPUT.test(line) || line === 'failures:');
      const inner = trace.findIndex((line) => PANIC.test(line));
      if (inner >= 0) return { kind: 'test', name, ...readPanic(trace, inner) };
      const detail = trace.filter((line) => /^(?:Error: |error|note: test did not panic)/.test(line));
      return { kind: 'test', name, detail, trace, cut: trace.length === 0 };
    });
    return { failures, tests, runner: { tool: 'cargo test', counts: countsIn(totals) } };
  },
};

/** Before Rust 1.73 the message stood in quotes ahead of the position, and since then below it. */
export function readPanic(lines: string[], index: number): { detail: string[]; trace: string[] } {
  const rest = blockAfter(lines, index, (line) =>
    /^(?:$|note: |stack backtrace:|---- |test |thread '|FAILED$|failures:)/.test(line),
  );
  const head = PANIC.exec(lines[index] ?? '')?.[2] ?? '';
  const detail = head.startsWith("'")
    ? [head.slice(1), ...rest].map((line) => line.replace(/', \S+:\d+:\d+$/, ''))
    : rest;
  return { detail, trace: [head, ...rest] };
}

/** With `--nocapture` a test's own output comes between its name and its outcome. */
function readResults(lines: string[]): TestResult[] {
  const tests: TestResult[] = [];
  let started: RegExpExecArray | null = null;
  for (const line of lines) {
    const match = STARTED.exec(line);
    started = match ?? started;
    const outcome = OUTCOME.exec(match ? (match[3] ?? '') : line)?.[1];
    if (!started || !outcome) continue;
    const status = outcome === 'ok' ? 'passed' : outcome === 'ignored' ? 'skipped' : 'failed';
    tests.push({ name: nameOf(started[1] ?? ''), status, inverted: Boolean(started[2]) });
    started = null;
  }
  return tests;
}

/** A documentation test is named after its line. */
function nameOf(id: string): string {
  return id.replace(/ \(line \d+\).*$/, '').replaceAll('::', NAME_SEPARATOR);
}
