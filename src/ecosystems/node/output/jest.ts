import { anyOf, blockAfter, countsIn, indentOf, Outline } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

const FILE = /^ ?(PASS|FAIL) {1,2}(?:.{1,60}? )??(\S+\.\w+)(?: \(.*\))?$/;
const FAILURE = /^ {2}● (.+)$/;
const RESULT = /^ +([✓√✕×○✎]) (?:(?<=[○✎] )(?:skipped|todo) )?(.*?)(?: \([\d.]+ ?m?s\))?$/;
const TOTALS = /^(?:Tests: +\d.*total|No tests found)/;
const SNAPSHOTS = /^Snapshots: .*\d (?:written|updated)/;
const THRESHOLD = /^Jest: .*threshold/;

export const jest: Reader = {
  opens: anyOf([FAILURE, THRESHOLD]),
  reports: anyOf([/^ ?(?:PASS|FAIL) /, /^ +[✓√✕×○✎] /, TOTALS, SNAPSHOTS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    const hasReport = lines.some((line) => FILE.test(line)) && lines.some((line) => FAILURE.test(line));
    if (totals.length === 0 && !hasReport) return null;

    const failures: Finding[] = [];
    const tests: TestResult[] = [];
    const files: string[] = [];
    const outline = new Outline();
    let file: string | undefined;
    for (const [index, line] of lines.entries()) {
      const heading = FILE.exec(line);
      const title = FAILURE.exec(line)?.[1];
      const [, mark, name = ''] = RESULT.exec(line) ?? [];
      if (heading) {
        file = heading[2];
        if (file && heading[1] === 'PASS') files.push(file);
        outline.leave(0);
      } else if (
        title &&
        !/^(?:Console$|Cannot log after|Validation Warning|Deprecation Warning)/.test(title)
      ) {
        const detail = blockAfter(lines, index, (next) => next !== '' && indentOf(next) < 3);
        failures.push(
          title === 'Test suite failed to run'
            ? { kind: 'load', name: file ?? '', file, detail }
            : { kind: 'test', name: title.replaceAll(' › ', NAME_SEPARATOR), file, detail },
        );
      } else if (mark)
        tests.push({ name: outline.nameOf(indentOf(line), name), file, status: statusOf(mark) });
      else if (THRESHOLD.test(line)) failures.push({ kind: 'diagnostic', name: 'coverage', detail: [line] });
      else if (line.startsWith('  ')) outline.enter(indentOf(line), line.trim());
    }
    const runner = {
      tool: 'jest',
      counts: countsIn(totals),
      files: files.length > 0 ? files : undefined,
      wroteSnapshots: lines.some((line) => SNAPSHOTS.test(line)),
    };
    return { failures, tests, runner };
  },
};

function statusOf(mark: string): TestResult['status'] {
  if ('✓√'.includes(mark)) return 'passed';
  return '✕×'.includes(mark) ? 'failed' : 'skipped';
}
