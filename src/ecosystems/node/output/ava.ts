import { anyOf, blockAfter, countsIn, matchesIn, upToStack } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';

const TOTALS =
  /^ {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|hooks? failed|known failures?|uncaught exceptions?|unhandled rejections?)$/;
const RESULT =
  /^ {2}([✔√✘✖×-]) (?:\[(fail|expected fail|unexpected pass|skip|todo)\]:? )?(.+?)(?: \([\d.]+m?s\))?$/;
const CRASH = /^ {2}(?:Uncaught exception|Unhandled rejection) in (.+)$/;
const RULE = '  ─';

export const ava: Reader = {
  opens: anyOf([/^ {2}(?:[✘✖×] |─$|› |Difference)/, CRASH]),
  reports: anyOf([/^ {2}[✔√-] /, TOTALS]),
  read(lines) {
    const totals = lines.filter((line) => TOTALS.test(line));
    if (totals.length === 0 || !lines.includes(RULE)) return null;

    const results = matchesIn(lines.slice(0, lines.indexOf(RULE)), RESULT).map(({ match }) => ({
      text: match[3] ?? '',
      status: statusOf(match),
    }));
    // The list puts a failure's message right after its title; the report below has the title alone.
    const titles = new Set(
      results.flatMap(({ text, status }) => (status === 'failed' ? wordPrefixes(text) : [])),
    );
    const isTitle = (line: string): boolean => titles.has(line.slice(2));
    const failures: Finding[] = [];
    for (const [index, line] of lines.entries()) {
      const file = CRASH.exec(line)?.[1];
      if (!file && !(isTitle(line) && lines[index - 1] === '')) continue;
      const trace = blockAfter(
        lines,
        index,
        (next) => next === RULE || isTitle(next) || CRASH.test(next) || /^ {2}[✔✘] /.test(next),
      );
      const detail = upToStack(trace).filter((next) => !/^ +(?:› |\S+:\d+$|\d+:(?: |$))/.test(next));
      const kind = / hook\b/.test(line) ? 'hook' : 'test';
      failures.push(
        file
          ? { kind: line.includes('Unhandled') ? 'hook' : 'load', name: file, file, detail, trace }
          : { kind, name: nameOf(line.trim()), detail, trace },
      );
    }
    const tests = results
      .filter(({ status }) => status !== 'failed')
      .map(({ text, status }) => ({ name: nameOf(text), status }));
    return { failures, tests, runner: { tool: 'ava', counts: countsIn(totals) } };
  },
};

function wordPrefixes(text: string): string[] {
  const words = text.split(' ').slice(0, 60);
  return words.map((_, index) => words.slice(0, index + 1).join(' '));
}

function nameOf(title: string): string {
  return title.replaceAll(' › ', NAME_SEPARATOR);
}

function statusOf([, mark = '', label]: RegExpExecArray): TestResult['status'] {
  if (label === 'expected fail') return 'expected-failure';
  if (mark === '-') return 'skipped';
  return '✔√'.includes(mark) ? 'passed' : 'failed';
}
