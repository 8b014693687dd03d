import { anyOf, indentedAfter, matchesIn, sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import type { TestResult } from '../../../output/reading.js';
import { javaMessage } from './surefire.js';

const RESULT = /^([\w.$][^>]{0,300} > .+) (PASSED|FAILED|SKIPPED)$/;
const TOTALS = /^\d+ tests? completed, \d+ failed/;
const BUILD = /^BUILD (?:SUCCESSFUL|FAILED) in /;
const TEST_TASK = /^> Task \S*:\w*[tT]est(?: (\S+))?$/;

const STATUSES: Record<string, TestResult['status']> = { PASSED: 'passed', SKIPPED: 'skipped' };

export const gradle: Reader = {
  opens: /^[\w.$][^>]{0,300} > .+ FAILED$/,
  reports: anyOf([RESULT, TOTALS, BUILD, TEST_TASK]),
  read(lines) {
    if (!lines.some((line) => BUILD.test(line) || TOTALS.test(line))) return null;
    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    for (const {
      match: [, id = '', word = ''],
      index,
    } of matchesIn(lines, RESULT)) {
      // Older versions put the package before the class, and JUnit 5 brackets after the method.
      const name = id.replace(/^(?:[a-z]\w*\.)+/, '').replace(/\(\)$/, '');
      tests.push({ name, status: STATUSES[word] ?? 'failed' });
      if (word !== 'FAILED') continue;
      const trace = indentedAfter(lines, index);
      // By default Gradle prints only the exception's class and position.
      const message = javaMessage(trace);
      const detail = message.slice(0, 1).map((line) => /[\w.$]+/.exec(line)?.[0] ?? '');
      const extra = message[0]?.includes(': ') ? message : undefined;
      failures.push({
        kind: /> (?:initializationError|classMethod)$/.test(name) ? 'hook' : 'test',
        name,
        detail,
        extra,
        trace,
      });
    }
    const totals = lines.filter((line) => TOTALS.test(line));
    const failed = sumOf(totals, /(\d+) failed/);
    const skipped = sumOf(totals, /(\d+) skipped/);
    const tasks = matchesIn(lines, TEST_TASK);
    const ranNothing =
      tasks.length > 0 && tasks.every(({ match }) => match[1] === 'NO-SOURCE' || match[1] === 'SKIPPED');
    // Gradle prints totals only when a test fails.
    const counts =
      totals.length > 0 || ranNothing
        ? { passed: sumOf(totals, /^(\d+) test/) - failed - skipped, failed, skipped }
        : undefined;
    return { failures, tests, runner: { tool: 'gradle', counts, quiet: true } };
  },
};
