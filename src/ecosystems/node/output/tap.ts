import { GAPS } from '../../../output/gaps.js';
import {
  anyOf,
  blockAfter,
  indentedAfter,
  indentOf,
  isStackFrame,
  Outline,
  upToStack,
} from '../../../output/lines.js';
import { withForwardSlashes } from '../../../output/path-text.js';
import type { Finding, Reader } from '../../../output/reader.js';
import type { TestResult } from '../../../output/reading.js';
import { nodeMessage } from './node-assert.js';
import { readNodeTapPoint } from './node-tap.js';
import { isFileName, nodeCounts, nodeFailure, withLateErrors } from './node-test.js';
import { followsInnerPlan, POINT, SUBTEST, yamlFields } from './tap-syntax.js';

/** vitest and node-tap put a parent's point first, and its subtests in braces. */
const PARENT = /^ *(?:not )?ok \d.* \{$/;
const TOTALS = /^# (?:tests|pass|fail|cancelled|skip|skipped|todo) +\d+$/;
const TAPE_TEST = /^# (?:(SKIP|TODO) )?(.+)$/;

/** TAP from node:test, tape, node-tap, mocha, bats and others. */
export const tap: Reader = {
  opens: /^ *not ok \d/,
  reports: /^ *(?:ok \d|# |TAP version )/,
  read(lines) {
    const hasHeader = lines.some((line) => line.startsWith('TAP version '));
    if (!hasHeader && !lines.some((line) => POINT.test(line) || TOTALS.test(line))) return null;
    const isNode = lines.some((line) => /^(?: +duration_ms:|# duration_ms) /.test(line));
    // In tape a comment names the test, and each point is one of its assertions.
    const isTape =
      (hasHeader || lines.some((line) => line.startsWith('    operator: '))) &&
      !isNode &&
      !lines.some((line) => SUBTEST.test(line) || PARENT.test(line));
    // In node-tap a subtest is the test, and the points inside it are its assertions.
    const isNodeTap =
      !isNode && lines.some((line) => /^ *# time=/.test(line)) && !lines.some((line) => PARENT.test(line));

    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    const outline = new Outline();
    let tapeTest: { result: TestResult; isListed: boolean } | undefined;
    const idleFiles: string[] = [];
    const wrappedFiles: string[] = [];
    let lostHeadings = !hasHeader;
    for (const [index, line] of lines.entries()) {
      // The headings of the suites around a failure may be among what an excerpt left out.
      if (line === GAPS.results) {
        lostHeadings = true;
        outline.leave(0);
      }
      const subtest = SUBTEST.exec(line)?.[1];
      if (subtest && !isFileName(subtest)) outline.enter(indentOf(line), unescaped(subtest));
      const comment = isTape && !TOTALS.test(line) ? TAPE_TEST.exec(line) : null;
      if (comment) {
        tapeTest = {
          result: { name: comment[2] ?? '', status: comment[1] ? 'skipped' : 'passed' },
          isListed: Boolean(comment[1]),
        };
        if (tapeTest.isListed) tests.push(tapeTest.result);
      }
      const point = POINT.exec(line);
      if (!point) continue;

      const title = unescaped(point[2] ?? '');
      if (PARENT.test(line) && /^ +1\.\.[1-9]/.test(lines[index + 1] ?? '')) {
        if (isFileName(title)) outline.leave(indentOf(line));
        else outline.enter(indentOf(line), title);
        continue;
      }
      const status = statusOf(point);
      if (isNodeTap) {
        const { test, failure, idleFile } = readNodeTapPoint(lines, index, { title, status }, outline);
        if (test) tests.push(test);
        const testUnknown = hasHeader && lostHeadings && failure?.name === title;
        if (failure)
          failures.push({ ...failure, suitesUnknown: lostHeadings, startUnknown: !hasHeader, testUnknown });
        if (idleFile) idleFiles.push(idleFile);
        continue;
      }
      const name = tapeTest?.result.name ?? outline.nameOf(indentOf(line), title);
      if (
        isNode &&
        status === 'failed' &&
        isFileName(name) &&
        quotesFailingTests(indentedAfter(lines, index))
      ) {
        wrappedFiles.push(withForwardSlashes(name));
        continue;
      }
      if (tapeTest) {
        if (!tapeTest.isListed) tests.push(tapeTest.result);
        tapeTest.isListed = true;
        if (tapeTest.result.status === 'passed') tapeTest.result.status = status;
      } else if (status === 'passed' && isFileName(name)) idleFiles.push(withForwardSlashes(name));
      else tests.push({ name, status });
      if (status !== 'failed') continue;

      const failure = isNode
        ? readNodeFailure(name, indentedAfter(lines, index))
        : readFailure(name, lines, index);
      if (failure && isTape) failure.detail.unshift(title);
      if (failure)
        failures.push({
          ...failure,
          suitesUnknown: lostHeadings && isNode,
          startUnknown: isTape && !tapeTest,
        });
    }
    const counts = nodeCounts(
      lines.filter((line) => TOTALS.test(line)),
      idleFiles.length,
    );
    return {
      failures: withLateErrors(failures, lines),
      tests,
      runner: { tool: isNode ? 'node:test' : 'tap', countsMore: true, counts, idleFiles, wrappedFiles },
    };
  },
};

/** The quoted points are read like any others, so the file's own failure would only repeat them. */
function quotesFailingTests(trace: string[]): boolean {
  return (yamlFields(trace).get('stdout') ?? []).some((line) => /^not ok \d/.test(line));
}

function readNodeFailure(name: string, trace: string[]): Finding | null {
  const fields = yamlFields(trace);
  const [head = '', ...rest] = fields.get('error') ?? [];
  const type = fields.get('name')?.[0];
  return nodeFailure(name, [type ? `${type}: ${head}` : head, ...rest], trace);
}

function readFailure(name: string, lines: string[], index: number): Finding | null {
  const indent = indentOf(lines[index] ?? '');
  if (followsInnerPlan(lines, index)) return null;
  const ends = anyOf([POINT, SUBTEST, TOTALS, /^ *1\.\.\d/]);
  const isYaml = lines[index + 1]?.trim() === '---';
  const yamlEnd = lines[index + 1]?.replace('---', '...');
  const trace = blockAfter(
    lines,
    index,
    (line) =>
      ends.test(line) ||
      (isYaml ? line === yamlEnd : line !== '' && indentOf(line) <= indent && !line.startsWith('#')),
  );
  if (isYaml) {
    const detail = [...yamlFields(trace, false)]
      .filter(([key]) => !/^(?:at|stack|source|duration_ms|line|column|file)$/.test(key))
      .flatMap(([key, [first = '', ...rest]]) => [`${key}: ${first}`, ...rest]);
    return { kind: 'test', name, detail, trace };
  }
  // Mocha prints the message, and then the stack, which repeats it.
  const message = upToStack(trace);
  const stackAt = trace.some(isStackFrame)
    ? message.findLastIndex((line) => /^ {2}\w*Error\b/.test(line))
    : 0;
  return { kind: 'test', name, detail: nodeMessage(message.slice(Math.max(0, stackAt)), []), trace };
}

function statusOf([, not, , directive = '']: RegExpExecArray): TestResult['status'] {
  if (/skip/i.test(directive)) return 'skipped';
  if (/todo|expected/i.test(directive)) return 'expected-failure';
  return not ? 'failed' : 'passed';
}

function unescaped(title: string): string {
  return title.replace(/\\([\\#])/g, '$1');
}
