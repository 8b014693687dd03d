import { blockAfter, matchesIn, sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR } from '../../../output/reading.js';

const RULE = /^-{79}$/;
const FAILED = /^(\S.{0,300}?[:(]\d+\)?): FAILED:$/;
const TOTALS = /^(?:test cases: +\d+ \||All tests passed \(\d+ assertions? in (\d+) test case|No tests ran$)/;

export const catch2: Reader = {
  opens: FAILED,
  reports: TOTALS,
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0) return null;
    const failures = matchesIn(lines, FAILED).map(({ match: [, site = ''], index }): Finding => {
      // A test's name, and those of its sections, stand between two rules.
      const end = lines.slice(0, index).findLastIndex((line) => RULE.test(line));
      const start = lines.slice(0, Math.max(0, end)).findLastIndex((line) => RULE.test(line));
      const name = lines
        .slice(start + 1, Math.max(0, end))
        .map((line) => line.trim())
        .join(NAME_SEPARATOR);
      return { kind: 'test', name, detail: blockAfter(lines, index, (line) => line === ''), trace: [site] };
    });
    const counts = {
      passed: sumOf(totals, /(\d+) passed/) + sumOf(totals, / in (\d+) test case/),
      failed: sumOf(totals, /(\d+) failed(?! as)/),
      skipped: sumOf(totals, /(\d+) (?:skipped|failed as expected)/),
    };
    return { failures, runner: { tool: 'Catch2', counts } };
  },
};
