import { sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

const RESULT = /^\[ +(OK|FAILED|SKIPPED) +\] (\S+?)(?:, where .*)? \(\d+ ms\)$/;
const TOTALS = /^\[ {2}(?:PASSED |FAILED |SKIPPED) \] \d+ tests?\b/;
const FAILURE = /^\S.{0,300}?: Failure$/;

const STATUSES: Record<string, TestResult['status']> = { OK: 'passed', SKIPPED: 'skipped' };

export const gtest: Reader = {
  opens: /^\S.{0,300}?: Failure$|^\[ {2}FAILED {2}\]/,
  reports: /^\[ +(?:RUN|OK|PASSED|SKIPPED) +\]/,
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0) return null;
    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    let start = 0;
    for (const [index, line] of lines.entries()) {
      if (line.startsWith('[ RUN ')) start = index;
      const [, word, id = ''] = RESULT.exec(line) ?? [];
      if (!word) continue;
      const name = id.replace('.', NAME_SEPARATOR);
      tests.push({ name, status: STATUSES[word] ?? 'failed' });
      const trace = lines.slice(start, index);
      const detail = trace
        .slice(trace.findIndex((text) => FAILURE.test(text)) + 1)
        .filter((text) => !FAILURE.test(text));
      if (word === 'FAILED')
        failures.push({ kind: 'test', name, detail, trace, startUnknown: !trace[0]?.startsWith('[ RUN ') });
      start = index;
    }
    const counts = {
      passed: sumOf(totals, /PASSED +\] (\d+)/),
      failed: sumOf(totals, /FAILED +\] (\d+)/),
      skipped: sumOf(totals, /SKIPPED \] (\d+)/),
    };
    return { failures, tests, runner: { tool: 'GoogleTest', counts } };
  },
};
