import { anyOf, blockAfter, countsIn, upToStack } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import type { TestResult } from '../../../output/reading.js';

const FILE = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/;
const RESULT = /^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.+?)(?: \[[\d.]+m?s\])?$/;
const TOTALS = /^ +\d+ (?:pass|fail|skip|todo|filtered out)$/;
const BANNER = /^(?:bun test v\d|Ran \d+ tests? across )/;
const ERROR = /^(?:error|\w*Error|E[A-Z]+): /;
const LOAD_ERROR = '# Unhandled error between tests';
const SNAPSHOTS = /^ ?snapshots: .*\d added/;

export const bun: Reader = {
  opens: /^(?:\(fail\) |✗ |error: expect\(|# Unhandled error)/,
  reports: anyOf([/^(?:\((?:pass|skip|todo)\)|[✓»✎]) /, FILE, TOTALS, BANNER, SNAPSHOTS]),
  read(lines) {
    if (!lines.some((line) => BANNER.test(line))) return null;
    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    let file: string | undefined;
    let start = 0;
    let inRecap = false;
    for (const [index, line] of lines.entries()) {
      inRecap = /^\d+ tests? (?:failed|skipped|todo):$/.test(line) || (inRecap && !BANNER.test(line));
      file = FILE.exec(line)?.[1] ?? file;
      if (line === LOAD_ERROR) {
        const trace = blockAfter(lines, index + 1, (next) => next.startsWith('-----') || next === LOAD_ERROR);
        failures.push({ kind: 'load', name: file ?? '', file, detail: errorIn(trace), trace });
        start = index + trace.length + 2;
      }
      const [, mark, name = ''] = RESULT.exec(line) ?? [];
      if (!mark || inRecap) continue;
      const status = statusOf(mark);
      tests.push({ name, file, status });
      if (status === 'failed') {
        // The error comes before the test's name, and a timeout's note after it.
        const trace = lines.slice(start, index);
        const note = lines.slice(index + 1, index + 2).filter((next) => next.startsWith('  ^ '));
        failures.push({
          kind: 'test',
          name,
          file,
          detail: [...errorIn(trace), ...note],
          trace,
          startUnknown: start === 0,
        });
      }
      start = index + 1;
    }
    const counts = countsIn(lines.filter((line) => TOTALS.test(line)));
    return {
      failures,
      tests,
      runner: { tool: 'bun', counts, wroteSnapshots: lines.some((line) => SNAPSHOTS.test(line)) },
    };
  },
};

function errorIn(trace: string[]): string[] {
  const start = trace.findLastIndex((line) => ERROR.test(line));
  return start < 0 ? [] : upToStack(trace.slice(start));
}

function statusOf(mark: string): TestResult['status'] {
  if (mark === '(pass)' || mark === '✓') return 'passed';
  return mark === '(fail)' || mark === '✗' ? 'failed' : 'skipped';
}
