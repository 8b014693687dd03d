import { anyOf, blockAfter, matchesIn, sumOf, upToStack } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

const LEVEL = String.raw`^(?:\[(?:INFO|WARNING|WARN|ERROR)\] )?`;
const TOTALS = new RegExp(
  String.raw`${LEVEL}Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$`,
);
const RESULT = new RegExp(
  String.raw`${LEVEL}(?!Tests run)(\S.{0,400}?)(?: --| ) Time elapsed: [\d.,]+ s(?:ec)?(?: +<<< (FAILURE|ERROR|SKIPPED)!)?$`,
);
const RUNNING = new RegExp(String.raw`${LEVEL}Running ([\w.$]+)$`);
const NOTHING_RAN = new RegExp(`${LEVEL}(?:No tests to run|Tests are skipped)`);
const RECAP = /^\[ERROR\] {3}([\w$]+)(?:>[\w$]+)?\.([\w$]+)\S* (.*)$/;

export const surefire: Reader = {
  opens: /^\S.{0,500}<<< (?:FAILURE|ERROR)!|^\[ERROR\] (?:Failures|Errors):/,
  reports: anyOf([TOTALS, RUNNING, NOTHING_RAN, /^\S.{0,400} Time elapsed: /]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    const results = matchesIn(lines, RESULT);
    if (totals.length + results.length === 0 && !lines.some((line) => NOTHING_RAN.test(line))) return null;

    const tests: TestResult[] = [];
    const failures: Finding[] = [];
    for (const {
      match: [, id = '', outcome],
      index,
    } of results) {
      const { isClass, ...test } = identify(id);
      const status = outcome === 'SKIPPED' ? 'skipped' : outcome ? 'failed' : 'passed';
      tests.push({ ...test, status });
      if (status !== 'failed') continue;
      const trace = blockAfter(
        lines,
        index,
        (line) => /^(?:\[(?:INFO|WARNING|ERROR)\]|Results ?:|Running )/.test(line) || RESULT.test(line),
      );
      failures.push({ kind: isClass ? 'hook' : 'test', ...test, detail: javaMessage(trace), trace });
    }
    const failed = sumOf(totals, /(?:Failures|Errors): (\d+)/);
    const skipped = sumOf(totals, /Skipped: (\d+)/);
    const files = matchesIn(lines, RUNNING).map(({ match }) => match[1] ?? '');
    const runner = {
      tool: 'maven',
      counts: { passed: sumOf(totals, /run: (\d+)/) - failed - skipped, failed, skipped },
      files: files.length > 0 ? files : undefined,
      quiet: !lines.some((line) => line.startsWith('[INFO]')),
    };
    return { failures: failures.length > 0 ? failures : readRecap(lines), tests, runner };
  },
};

/** An exception's message and those of its causes. */
export function javaMessage(trace: string[]): string[] {
  const message = upToStack(trace);
  return [...message, ...trace.slice(message.length).filter((line) => /^\s*Caused by: /.test(line))];
}

/** The end of a long report has only the list of failures, which abbreviates their messages. */
function readRecap(lines: string[]): Finding[] {
  return matchesIn(lines, RECAP).map(({ match: [, owner, method] }) => ({
    kind: 'test',
    name: [owner, method].join(NAME_SEPARATOR),
    detail: [],
    cut: true,
  }));
}

/** Surefire 2 writes `method(package.Class)`, and 3 `package.Class.method`. */
function identify(id: string): { name: string; file: string; isClass: boolean } {
  const old = /^([^.(]+)\(((?:\w+\.)*[A-Z][\w$]*)\)$/.exec(id);
  // A method's name may start with a capital too.
  const modern = /^((?:\w+\.)*?[A-Z][\w$]*)(?:\.(.+))?$/.exec(id);
  const [file = '', method] = old ? [old[2], old[1]] : modern ? [modern[1], modern[2]] : ['', id];
  const name = [file.split('.').at(-1), method].filter(Boolean).join(NAME_SEPARATOR);
  return { name, file, isClass: !method };
}
