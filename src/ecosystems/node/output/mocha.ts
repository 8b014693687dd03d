import {
  anyOf,
  blockAfter,
  countsIn,
  indentOf,
  isStackFrame,
  matchesIn,
  Outline,
  upTo,
  upToStack,
} from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { nodeMessage } from './node-assert.js';

const TOTALS = /^ {2}\d+ (?:passing \(\d+\w+\)|failing|pending)$/;
const FAILURE = /^ {2}\d+\) (.+)$/;
const RESULT = /^ {2,}([✔✓√-]|\d+\)) (.+?)(?: \(\d+ms\)|: \d+ms)?$/;
const LOAD_ERROR = /^(?:\S+)? ?Exception during run: (.+)$/;
const DIFF_LEGEND = /^ +\+ expected - actual$/;
const HOOK = /"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite/;

export const mocha: Reader = {
  opens: /^ {2}\d+\) |^ {2}\d+ failing|^.{0,3}Exception during run: /,
  reports: anyOf([/^ {2,}(?:[✔✓√-]|\d+\)) /, TOTALS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    const failures = matchesIn(lines, LOAD_ERROR).map(({ match, index }): Finding => {
      const trace = [
        match[1] ?? '',
        ...blockAfter(lines, index, (line) => line === '' || LOAD_ERROR.test(line)),
      ];
      return { kind: 'load', name: '', detail: upToStack(trace), trace };
    });
    // The end of a long report has failures, but no longer the totals above them.
    const isEndOfReport =
      totals.length === 0 &&
      lines.some((line) => /^ +at Context\.\S+ \(/.test(line)) &&
      !lines.some((line) => line.startsWith('not ok'));
    if (totals.length + failures.length === 0 && !isEndOfReport) return null;

    const tests: TestResult[] = [];
    const outline = new Outline();
    let inFailures = isEndOfReport;
    for (let index = 0; index < lines.length; index++) {
      const line = lines[index] ?? '';
      const [, mark, title = ''] = RESULT.exec(line) ?? [];
      if (TOTALS.test(line)) inFailures = line.endsWith('failing');
      else if (inFailures && FAILURE.test(line)) {
        const block = [line, ...blockAfter(lines, index, (next) => FAILURE.test(next) || TOTALS.test(next))];
        const failure = readFailure(block);
        if (!failure) continue;
        failures.push(failure);
        index += upToStack(block).length - 1;
      } else if (mark) tests.push({ name: outline.nameOf(indentOf(line), title), status: statusOf(mark) });
      else if (line.startsWith('  ') && !isStackFrame(line)) outline.enter(indentOf(line), line.trim());
    }
    if (isEndOfReport && failures.length === 0) return null;
    return { failures, tests, runner: { tool: 'mocha', counts: countsIn(totals) } };
  },
};

function readFailure(block: string[]): Finding | null {
  // Each suite's title stands two columns further in than the one before.
  const titleEnd = block.findIndex(
    (line, depth) => line.endsWith(':') && indentOf(block[depth + 1] ?? '') !== 7 + 2 * depth,
  );
  if (titleEnd < 0 || block.slice(0, titleEnd).includes('')) return null;
  const titles = block.slice(0, titleEnd + 1).map((line) => line.trim());
  const name = titles
    .join(NAME_SEPARATOR)
    .replace(/^\d+\) /, '')
    .slice(0, -1);
  const trace = block.slice(titleEnd + 1);
  const body = upTo(upToStack(trace), /^\S*\s*(?:npm (?:ERR!|error)|ELIFECYCLE|Command failed)/);
  const message = upTo(body, DIFF_LEGEND);
  const diff = body
    .slice(message.length + 1)
    .map((line) => line.trim())
    .filter((line) => /^[-+]/.test(line));
  // Mocha's signs are the other way round from node's, and it prints strings bare.
  const bare = (sign: string): string => `'${diff.find((line) => line.startsWith(sign))?.slice(1)}'`;
  return {
    kind: HOOK.test(name) ? 'hook' : 'test',
    name,
    detail: nodeMessage(message, [`actual: ${bare('-')}`, `expected: ${bare('+')}`]),
    extra: diff.length > 0 ? ['+ expected - actual', ...diff] : undefined,
    trace,
  };
}

function statusOf(mark: string): TestResult['status'] {
  if (mark === '-') return 'skipped';
  return mark.endsWith(')') ? 'failed' : 'passed';
}
