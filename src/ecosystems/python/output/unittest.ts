import { anyOf, blockAfter, matchesIn, sumOf } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { pythonExceptions } from './python-traceback.js';

const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(?: (.+))?$/;
const STARTED = /^(\w+) \(([\w.]+)\)(?: \.\.\.|$)/;
const OUTCOME = /(?:^|\.\.\. )(ok|FAIL|ERROR|skipped ['"].*|expected failure|unexpected success)$/;
const RAN = /^Ran (\d+) tests? in [\d.]+s$/;
const VERDICT = /^(?:OK|FAILED) \(.*\)$/;

export const unittest: Reader = {
  opens: FAILURE,
  reports: anyOf([STARTED, /^(?:.* \.\.\. )?(?:ok$|skipped ['"]|expected failure$)/, RAN, VERDICT]),
  read(lines) {
    if (!lines.some((line) => RAN.test(line))) return null;
    const failures = matchesIn(lines, FAILURE).map(
      ({ match: [, method = '', owner = '', subtest], index }): Finding => {
        const block = blockAfter(
          lines,
          index,
          (line) => /^={70}$|^Std(?:out|err):$/.test(line) || RAN.test(line) || FAILURE.test(line),
        );
        const isRule = (line: string): boolean => /^-{70}$/.test(line);
        const trace = block.slice(block.findIndex(isRule) + 1).filter((line) => !isRule(line));
        const detail = [
          ...pythonExceptions(trace).filter((line) => !line.startsWith('? ')),
          ...(subtest ? [subtest] : []),
        ];
        if (owner.includes('_FailedTest')) return { kind: 'load', name: method, file: method, detail, trace };
        return {
          kind: /^(?:setUp|tearDown)(?:Class|Module)$/.test(method) ? 'hook' : 'test',
          ...identify(method, owner),
          detail,
          trace,
        };
      },
    );

    const verdicts = lines.filter((line) => VERDICT.test(line));
    const skipped = sumOf(verdicts, /(?:skipped|expected failures)=(\d+)/);
    // The runner counts each failing subtest as a failure, but their test as one run.
    const failedTests = new Set(
      failures.filter(({ kind }) => kind !== 'hook').map(({ file, name }) => `${file} ${name}`),
    );
    const counts = {
      passed: Math.max(0, sumOf(lines, RAN) - skipped - failedTests.size),
      failed: sumOf(verdicts, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/),
      skipped,
    };
    return { failures, tests: readResults(lines), runner: { tool: 'unittest', counts } };
  },
};

/** A docstring, or the test's own output, can come between its name and its outcome. */
function readResults(lines: string[]): TestResult[] {
  const tests: TestResult[] = [];
  let started: RegExpExecArray | null = null;
  for (const line of lines) {
    started = STARTED.exec(line) ?? started;
    const outcome = started && OUTCOME.exec(line)?.[1];
    if (!started || !outcome) continue;
    tests.push({ ...identify(started[1] ?? '', started[2] ?? ''), status: statusOf(outcome) });
    started = null;
  }
  return tests;
}

/** Python 3.11 added the method to the owner: `module.Class.method`. */
function identify(method: string, owner: string): { name: string; file: string } {
  const path = owner.split('.');
  if (path.at(-1) === method) path.pop();
  return { name: [path.pop(), method].join(NAME_SEPARATOR), file: path.join('.') };
}

function statusOf(outcome: string): TestResult['status'] {
  if (outcome === 'ok') return 'passed';
  if (outcome === 'expected failure') return 'expected-failure';
  return outcome.startsWith('skipped') ? 'skipped' : 'failed';
}
