import { blockAfter, matchesIn } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import type { TestResult } from '../../../output/reading.js';
import { groupBy } from '../../../support/collections.js';

const RESULT =
  /^ *\d+\/\d+ +Test +#(\d+): (.{1,500}?) \.* *(?: Passed|(?:(?:Subprocess|Child) \w+)?\*\*\*(.{1,300}?)) +[\d.]+ sec$/;
const STARTS = /^ +Start +\d+: /;
const TOTALS = /^\d+% tests passed/;
const LISTED = /^\t *\d+ - (.{1,500}) \((?!Disabled|Skipped)([^()]+)\)(?: .*)?$/;
const NO_TESTS = 'No tests were found!!!';
/** With `-V`, each line of a test starts with its number, and the first few are CTest's own. */
const VERBOSE = /^(\d+): ?(.*)$/;
const ANNOUNCES = /^(?:Test (?:command|timeout)|Working Directory|Environment variable)/;

export const ctest: Reader = {
  runsPrograms: true,
  opens: /^ *\d+\/\d+ +Test +#\d+: .*\*\*\*|^The following tests FAILED/,
  reports: /^ *\d+\/\d+ +Test +#|^\d+% tests passed|^No tests were found/,
  read(lines) {
    const results = matchesIn(lines, RESULT);
    if (results.length === 0 && !lines.some((line) => TOTALS.test(line) || line === NO_TESTS)) return null;
    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    const verbose = groupBy(matchesIn(lines, VERBOSE), ({ match }) => match[1] ?? '');
    const printedAt = new Set<number>();
    for (const {
      match: [, number = '', name = '', how],
      index,
    } of results) {
      const isSkipped = /^(?:Skipped|Not Run \(Disabled\))/.test(how ?? '');
      tests.push({ name, status: how === undefined ? 'passed' : isSkipped ? 'skipped' : 'failed' });
      const own = verbose.get(number) ?? [];
      const after = how
        ? blockAfter(lines, index, (line) => RESULT.test(line) || STARTS.test(line) || TOTALS.test(line))
        : [];
      for (const at of [...own.map((each) => each.index), ...after.map((_, more) => index + 1 + more)])
        printedAt.add(at);
      if (!how || isSkipped) continue;
      const printed =
        own.length > 0 && lines.some((line) => line.startsWith(`${number}: Test command`))
          ? own.map(({ match }) => match[2] ?? '').filter((line) => !ANNOUNCES.test(line))
          : after;
      failures.push({ kind: 'test', name, detail: endingOf(how), printed });
    }
    // The end of a long output may have the list of failures, and not their lines.
    for (const [, name = ''] of lines.flatMap((line) =>
      [LISTED.exec(line) ?? []].filter(({ length }) => length > 0),
    ))
      if (!tests.some((test) => test.name === name))
        failures.push({ kind: 'test', name, detail: [], startUnknown: true });
    if (failures.some(({ startUnknown }) => startUnknown))
      for (
        let at = 0;
        at < lines.length && !RESULT.test(lines[at] ?? '') && !TOTALS.test(lines[at] ?? '');
        at++
      )
        printedAt.add(at);
    const count = (status: TestResult['status']): number =>
      tests.filter((test) => test.status === status).length;
    const counts = { passed: count('passed'), failed: failures.length, skipped: count('skipped') };
    const isFinished = lines.some((line) => TOTALS.test(line) || line === NO_TESTS);
    return {
      ...{ failures, tests, runner: { tool: 'CTest', counts: isFinished ? counts : undefined } },
      rest: lines.filter((_, at) => !printedAt.has(at)),
    };
  },
};

/** How a program died, in words that do not change with CMake's version. */
function endingOf(how: string): string[] {
  if (/^Failed\b/.test(how)) return [];
  return [how.replace(/^Exception: */, '').trim() || 'Aborted'];
}
