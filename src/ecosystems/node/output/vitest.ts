import { anyOf, blockAfter, countsIn, indentOf, matchesIn, Outline } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

/** A project's label stands before the file: `|name|` in a pipe, a padded badge on a terminal. */
const PATH = String.raw`(?:\|[^|]+\| | \S.{0,60}?  )?(\S.*?\.(?:[cm]?[jt]sx?|vue|svelte))(?::\d+(?::\d+)?)?`;
const FAILURE = new RegExp(String.raw`^ FAIL  ${PATH}(?: > (.+)| \[ .* \])$`);
const FILE = new RegExp(String.raw`^ ([✓❯↓]) ${PATH} +\((\d+)(?: tests?)?(.*?)\)`);
const VERBOSE_RESULT = new RegExp(`^ ([✓×↓□]) ${PATH} > (.+)$`);
const NESTED_RESULT = /^ {3,}([✓×↓□❯]) (.+)$/;
const SECTION = /^⎯+ (.+?) ⎯+$/;
const TOTALS = /^ +Tests {2}(?:\d.*\)|no tests)$|^No test files found/;
const SNAPSHOTS = /^ +Snapshots {2}.*\d (?:written|updated)/;

export const vitest: Reader = {
  opens: /^ FAIL {2}|^⎯/,
  reports: anyOf([/^ +[✓×↓□❯] /, /^ RUN {2}v\d/, TOTALS, SNAPSHOTS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0 && !lines.some((line) => SECTION.test(line))) return null;
    const tests = readResults(lines);
    const files = matchesIn(lines, FILE).flatMap(({ match: [, mark, file = '', count, rest = ''] }) =>
      mark === '✓' && Number(count) > (countsIn([rest])?.skipped ?? 0) ? [file] : [],
    );
    const runner = {
      tool: 'vitest',
      counts: countsIn(totals),
      files: files.length > 0 ? files : undefined,
      wroteSnapshots: lines.some((line) => SNAPSHOTS.test(line)),
    };
    return { failures: readFailures(lines), tests, runner };
  },
};

function readFailures(lines: string[]): Finding[] {
  const failures: Finding[] = [];
  let section = '';
  let sharing: Omit<Finding, 'detail'>[] = [];
  for (const [index, line] of lines.entries()) {
    const title = SECTION.exec(line)?.[1];
    const [, file, name] = FAILURE.exec(line) ?? [];
    section = title ?? section;
    if (title && /^(?:Unhandled (?:Rejection|Error)|Uncaught Exception|Startup Error)$/.test(title)) {
      sharing.push({ kind: 'crash', name: '' });
    } else if (file && name) sharing.push({ kind: section.includes('Suites') ? 'hook' : 'test', name, file });
    else if (file) sharing.push({ kind: 'load', name: file, file });
    // Tests that fail with one error are listed together above it.
    if (sharing.length === 0 || FAILURE.test(lines[index + 1] ?? '')) continue;
    const detail = blockAfter(lines, index, (next) =>
      /^(?:⎯| FAIL {2}| Test Files |This error originated)/.test(next),
    );
    for (const failure of sharing) failures.push({ ...failure, detail });
    sharing = [];
  }
  return failures;
}

function readResults(lines: string[]): TestResult[] {
  const tests: TestResult[] = [];
  const outline = new Outline();
  let file: string | undefined;
  for (const line of lines) {
    const verbose = VERBOSE_RESULT.exec(line);
    const [, mark, text] = NESTED_RESULT.exec(line) ?? [];
    if (verbose) {
      tests.push({ name: titleOf(verbose[3] ?? ''), file: verbose[2], status: statusOf(verbose[1]) });
    } else if (text && /\(\d+\)$/.test(titleOf(text))) {
      outline.enter(indentOf(line), titleOf(text).replace(/ \(\d+\)$/, ''));
    } else if (text && file) {
      tests.push({ name: outline.nameOf(indentOf(line), titleOf(text)), file, status: statusOf(mark) });
    } else if (FILE.test(line)) {
      file = FILE.exec(line)?.[2];
      outline.leave(0);
    }
  }
  return tests;
}

function titleOf(text: string): string {
  return text
    .replace(/(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))?(?: \d+ MB heap used)?(?: \[skipped\])?$/, '')
    .split(' > ')
    .map((part) => part.trim())
    .join(NAME_SEPARATOR);
}

function statusOf(mark: string | undefined): TestResult['status'] {
  if (mark === '✓') return 'passed';
  return mark === '×' || mark === '❯' ? 'failed' : 'skipped';
}
