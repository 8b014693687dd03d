import { blockAfter, matchesIn, sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import type { TestResult } from '../../../output/reading.js';

const RESULT =
  /^ *\d+\/\d+ (\S.{0,500}?) +(OK|FAIL|SKIP|TIMEOUT|EXPECTEDFAIL|UNEXPECTEDPASS|ERROR|INTERRUPT) +[\d.]+s(?: +(.*))?$/;
const TOTALS = /^Ok: +\d+/;
const SUMMARY = 'Summary of Failures:';
const NO_TESTS = /^No (?:suitable )?tests defined\.$/;
/** The lines that frame a test's output, and the command that it ran. */
const FRAME = /^[―-]{10}|^>>> |^std(?:out|err):$|^Listing only the last/;

const STATUSES: Record<string, TestResult['status']> = {
  OK: 'passed',
  SKIP: 'skipped',
  EXPECTEDFAIL: 'expected-failure',
};

export const meson: Reader = {
  runsPrograms: true,
  opens: /^ *\d+\/\d+ \S.{0,500}? (?:FAIL|TIMEOUT|UNEXPECTEDPASS|ERROR) +[\d.]+s/,
  reports: /^ *\d+\/\d+ \S.{0,500}? +[\d.]+s|^Ok: +\d|^No (?:suitable )?tests defined/,
  read(lines) {
    if (!lines.some((line) => TOTALS.test(line) || NO_TESTS.test(line))) return null;
    const tests = new Map<string, TestResult>();
    const failures: Finding[] = [];
    const summaryAt = lines.lastIndexOf(SUMMARY);
    const printedAt = new Set<number>();
    for (const {
      match: [, id = '', word = '', how = ''],
      index,
    } of matchesIn(lines, RESULT)) {
      // From 1.7 or so, a name has its suite and its project before it.
      const name = id.replace(/^.* [-/] /, '').replace(/^[^:\s]+:/, '');
      // The summary at the end repeats each failure.
      if (tests.has(id)) continue;
      tests.set(id, { name, status: STATUSES[word] ?? 'failed' });
      if (word in STATUSES) continue;
      // The end of a long output may have only that summary.
      if (summaryAt >= 0 && index > summaryAt) {
        for (let at = 0; at < summaryAt; at++) printedAt.add(at);
        failures.push({ kind: 'test', name, detail: [], startUnknown: true });
        continue;
      }
      const after = blockAfter(
        lines,
        index,
        (line) => RESULT.test(line) || TOTALS.test(line) || line === SUMMARY,
      );
      for (const more of after.keys()) printedAt.add(index + 1 + more);
      const detail = [/SIG[A-Z]+/.exec(how)?.[0] ?? (word === 'FAIL' ? [] : word)].flat();
      failures.push({ kind: 'test', name, detail, printed: after.filter((line) => !FRAME.test(line)) });
    }
    const passed = sumOf(lines, /^Ok: +(\d+)/);
    const counts = {
      passed,
      failed: failures.length,
      skipped: sumOf(lines, /^(?:Skipped|Expected Fail): +(\d+)/),
    };
    return {
      failures,
      tests: [...tests.values()],
      runner: { tool: 'meson', counts },
      rest: lines.filter((_, at) => !printedAt.has(at)),
    };
  },
};
