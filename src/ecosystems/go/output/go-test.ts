import { anyOf, indentOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

const SWITCH = /^=== (?:RUN|CONT|NAME|PAUSE) +(\S*)/;
const RESULT = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/;
const PACKAGE =
  /^(ok|FAIL|\?) *[\t ](\S+)[\t ]+(\d[\d.]*s|\(cached\)|\[(?:no test files|build failed|setup failed)\])(.*)$/;
const MESSAGE = /^ +(?:(?:[/~]|[A-Z]:)[^:]{0,300}|[\w.-]+)\.go:\d+: ?/;
const NO_TESTS = 'testing: warning: no tests to run';

const STATUSES: Record<string, TestResult['status']> = { PASS: 'passed', SKIP: 'skipped' };

export const goTest: Reader = {
  opens: /^ *--- FAIL: |^FAIL\s/,
  reports: anyOf([SWITCH, RESULT, MESSAGE, /^(?:ok|\?) +\t|^testing: warning/]),
  read(lines) {
    if (!lines.some((line) => RESULT.test(line) || PACKAGE.test(line))) return null;
    const failures: Finding[] = [];
    const tests: TestResult[] = [];
    const files: string[] = [];
    let start = 0;
    const closePackage = (end: number, file?: string): void => {
      const found = readPackage(lines.slice(start, end), file);
      for (const failure of found.failures) failures.push(failure);
      for (const test of found.tests) tests.push(test);
      start = end + 1;
    };
    for (const [index, line] of lines.entries()) {
      const [, word, file = '', outcome = '', note = ''] = PACKAGE.exec(line) ?? [];
      if (!word) continue;
      const ranTests = !note.includes('no tests to run') && !lines.slice(start, index).includes(NO_TESTS);
      if (word === 'ok' && ranTests) files.push(file);
      if (outcome.endsWith('failed]')) failures.push({ kind: 'load', name: file, file, detail: [] });
      closePackage(index, file);
    }
    closePackage(lines.length);
    return {
      failures,
      tests,
      runner: { tool: 'go test', files: lines.some((line) => PACKAGE.test(line)) ? files : undefined },
    };
  },
};

/** With `-v` a test's messages come before its result, and without it after. */
function readPackage(
  lines: string[],
  file: string | undefined,
): { failures: Finding[]; tests: TestResult[] } {
  const tests: TestResult[] = [];
  const failed: { name: string; trace: string[] }[] = [];
  // With `-count` a test runs again, and each run has its own messages.
  const unfinished = new Map<string, string[]>();
  let messages: string[] = [];
  let current = '';
  let messageIndent = Number.POSITIVE_INFINITY;
  for (const line of lines) {
    const [, word, id] = RESULT.exec(line) ?? [];
    const next = id ?? SWITCH.exec(line)?.[1];
    if (next !== undefined) {
      current = next.replaceAll('/', NAME_SEPARATOR);
      messageIndent = Number.POSITIVE_INFINITY;
      messages = unfinished.get(current) ?? [];
      if (word) {
        unfinished.delete(current);
        tests.push({ name: current, file, status: STATUSES[word] ?? 'failed' });
      } else unfinished.set(current, messages);
      if (word === 'FAIL') failed.push({ name: current, trace: messages });
      continue;
    }
    // A message goes on four columns further in. Anything else is a test's own output, and ends it.
    if (MESSAGE.test(line)) messageIndent = Math.min(messageIndent, indentOf(line));
    else if (line !== '' && indentOf(line) < messageIndent + 4) messageIndent = Number.POSITIVE_INFINITY;
    const isExampleOutput = current.startsWith('Example') && !/^(?:FAIL|PASS|exit status \d+)$/.test(line);
    if (indentOf(line) >= messageIndent || isExampleOutput) messages.push(line);
  }
  const parents = new Set(
    failed.map(({ name }) => name.split(NAME_SEPARATOR).slice(0, -1).join(NAME_SEPARATOR)),
  );
  const failures = failed.flatMap(({ name, trace }): Finding[] => {
    const detail = trace
      .map((line) => line.replace(MESSAGE, ''))
      .filter((line) => !/^\s*(?:Error Trace:\s|\S+\.go:\d+$)/.test(line));
    return parents.has(name) && trace.length === 0 ? [] : [{ kind: 'test', name, file, detail, trace }];
  });
  return { failures, tests };
}
