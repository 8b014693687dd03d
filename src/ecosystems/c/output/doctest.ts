import { blockAfter, matchesIn, sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR } from '../../../output/reading.js';

const TEST = /^(?:TEST CASE: {2}| {2}Scenario: )(.+)$/;
const FAILED = /^(\S.{0,300}?[:(]\d+\)?): (?:FATAL )?ERROR: (.*)$/;
const TOTALS = /^\[doctest\] test cases: /;

export const doctest: Reader = {
  prefix: '[doctest] ',
  opens: FAILED,
  reports: TOTALS,
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0) return null;
    const failures = matchesIn(lines, FAILED).map(
      ({ match: [, site = '', message = ''], index }): Finding => {
        const start = lines.slice(0, index).findLastIndex((line) => TEST.test(line));
        const subcases = blockAfter(lines, start, (line) => !line.startsWith('  ')).map((line) =>
          line.trim(),
        );
        const name = [TEST.exec(lines[start] ?? '')?.[1] ?? '', ...subcases].join(NAME_SEPARATOR);
        return {
          kind: 'test',
          name,
          detail: [message, ...blockAfter(lines, index, (line) => line === '')],
          trace: [site],
        };
      },
    );
    const counts = {
      passed: sumOf(totals, /(\d+) passed/),
      failed: sumOf(totals, /(\d+) failed/),
      skipped: sumOf(totals, /(\d+) skipped/),
    };
    return { failures, runner: { tool: 'doctest', counts } };
  },
};
