import { anyOf, blockAfter, matchesIn, sumOf, upTo } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

/** Rails leaves the number out. */
const HEADING = /^(?: *\d+\) )?(Failure|Error|Skipped):$/;
const SUBJECT = /^(.+?)#(test_.*?)(?: \[(.+:\d+)\])?:$/;
const RESULT = /^(.+?)#(test_.*?) = [\d.]+ s = ([.FES])$/;
const TOTALS = /^(\d+) (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/;
const AFTER_FAILURE = anyOf([HEADING, TOTALS, /^(?:bin\/)?rails test \S+$/]);
const BACKTRACE = /^ +\S.*:\d+:in [`']/;

export const minitest: Reader = {
  opens: /^ *\d+\) (?:Failure|Error):$|^\S.*#test_.*:$/,
  reports: anyOf([RESULT, TOTALS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    const failures = matchesIn(lines, HEADING).flatMap(({ match, index }): Finding[] => {
      const [, suite, method = '', place = ''] = SUBJECT.exec(lines[index + 1] ?? '') ?? [];
      if (!suite || match[1] === 'Skipped') return [];
      const block = blockAfter(lines, index + 1, (line) => AFTER_FAILURE.test(line));
      const name = nameOf(suite, method);
      return [{ kind: 'test', name, detail: upTo(block, BACKTRACE), trace: [place, ...block] }];
    });
    if (totals.length + failures.length === 0) return null;

    const tests = matchesIn(lines, RESULT).map(
      ({ match: [, suite = '', method = '', mark] }): TestResult => ({
        name: nameOf(suite, method),
        status: mark === '.' ? 'passed' : mark === 'S' ? 'skipped' : 'failed',
      }),
    );
    const [failed, skipped] = [sumOf(totals, /(\d+) (?:failures|errors)/), sumOf(totals, /(\d+) skips/)];
    const counts = { passed: sumOf(totals, TOTALS) - failed - skipped, failed, skipped };
    return { failures, tests, runner: { tool: 'minitest', counts: totals.length > 0 ? counts : undefined } };
  },
};

/** A spec's number is its place in the file, which a new test above it changes. */
function nameOf(suite: string, method: string): string {
  return suite + NAME_SEPARATOR + method.replace(/^test_\d{4}_/, '');
}
