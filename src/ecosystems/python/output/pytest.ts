import { anyOf, blockAfter, countsIn, matchesIn, upTo } from '../../../output/lines.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { ELIDED } from '../../../output/wildcards.js';
import { groupBy } from '../../../support/collections.js';
import { pythonExceptions, TRACEBACK } from './python-traceback.js';

const TOTALS =
  /^(?:=+ )?(?:no tests ran|\d+ [a-z ]+?(?:, \d+ [a-z ]+?)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const SECTION = /^=+ (.+?) =+$/;
const HEADING = /^_+ (?!_ )(.+?) _+$/;
const STATUS = '(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)';
const STATUS_LAST = new RegExp(String.raw`^(\S+\.\w+)::(.+?) (?:<- \S+ )?${STATUS}\b`);
const STATUS_FIRST = new RegExp(
  String.raw`^(?:\[gw\d+\] (?:\[[ \d]+%\] )?)?${STATUS} (\S+?\.\w+)(?:::([^\s[]+(?:\[.*?\])?))?(?: - (.*))?$`,
);
/** A file's row of marks, unless it has no pass. With `-s` the tests' own output breaks into it. */
const PROGRESS = /^(\S+\.py)(?: (?![FEsxX]+(?: +\[[ \d]+%\])?$)|$)/;
const HINT =
  /^(?:\? |\?$|Use -v|Omitting \d+ identical|Skipping \d+ identical|\+ +(?:where|and) |\.\.\.Full output truncated)/;

/** What follows a test's name in the heading of one of its subtests. */
const SUBTEST = /^([\w.]+(?:\[.*?\])?) ([[(].*[\])])$/;

const STATUSES: Record<string, TestResult['status']> = {
  PASSED: 'passed',
  SKIPPED: 'skipped',
  XFAIL: 'expected-failure',
  XPASS: 'expected-failure',
};

export const pytest: Reader = {
  opens: /^(?:_+ [^_].* _+$|E {3}|=+ (?:FAILURES|ERRORS|short test)|(?:FAILED|ERROR) \S+\.py)/,
  reports:
    /^(?:\S+\.py(?:::| |$)|\[gw\d|(?:PASSED|XFAIL|XPASS) |=+ \S.* =+$|rootdir: |(?:\d+ [a-z]+|no tests ran)\b.* in \d)/,
  read(lines) {
    const totals = lines.filter(
      (line) => TOTALS.test(line) && /passed|failed|skipped|error|deselected|no tests|warning/.test(line),
    );
    if (totals.length === 0 && !lines.some((line) => /^=+ (?:test session starts|FAILURES) =+$/.test(line)))
      return null;

    const listed = [
      ...matchesIn(lines, STATUS_LAST).map(({ match: [, file, id, word] }) => ({
        file,
        id,
        word,
        message: undefined,
      })),
      ...matchesIn(lines, STATUS_FIRST).map(({ match: [, word, file, id, message] }) => ({
        file,
        id,
        word,
        message,
      })),
    ];
    const byId = new Map(listed.map((entry) => [`${entry.file}::${entry.id}`, entry]));
    const tests: TestResult[] = [];
    const sections = readSections(lines);
    const explained = groupBy(sections.failures, ({ name }) => name);
    const failures: Finding[] = [];
    for (const { file, id, word = '', message } of byId.values()) {
      const name = id ? nameOf(id) : (file ?? '');
      const isListedAsFailed = STATUSES[word] === undefined;
      const status = sections.parents.has(name) ? 'failed' : (STATUSES[word] ?? 'failed');
      if (id) tests.push({ name, file, status });
      if (!isListedAsFailed) continue;
      sections.parents.delete(name);
      const failure = explained.get(name)?.shift() ?? {
        kind: id ? 'test' : 'load',
        name,
        detail: summaryMessage(message),
        cut: true,
      };
      failures.push({ ...failure, file });
    }
    const files = matchesIn(lines, PROGRESS).map(({ match }) => match[1] ?? '');
    const counts = countsIn(totals);
    // pytest counts a unittest method as passed although one of its subtests failed.
    if (counts) counts.passed = Math.max(0, counts.passed - sections.parents.size);
    const runner = { tool: 'pytest', counts, files: files.length > 0 ? files : undefined };
    const fileOf = new Map(failures.map(({ name, file }) => [name, file]));
    const unlisted = [...explained.values()].flat().map((each) => ({ file: fileOf.get(each.name), ...each }));
    return { failures: [...failures, ...unlisted], tests, runner };
  },
};

/** `parents` are the tests of which a subtest failed. */
function readSections(lines: string[]): { failures: Finding[]; parents: Set<string> } {
  const failures: Finding[] = [];
  const parents = new Set<string>();
  const ends = anyOf([HEADING, SECTION, TOTALS, /^-+ (?:Captured|coverage|generated)/]);
  // The end of a long report starts inside the failures.
  let section = 'FAILURES';
  for (const [index, line] of lines.entries()) {
    section = SECTION.exec(line)?.[1] ?? section;
    const title = HEADING.exec(line)?.[1];
    if (!title || title.startsWith('coverage: ') || (section !== 'FAILURES' && section !== 'ERRORS'))
      continue;
    const trace = blockAfter(lines, index, (next) => ends.test(next));
    const [, phase, subject = title] =
      /^ERROR (collecting|at setup of|at teardown of) (.+)$/.exec(title) ?? [];
    const explanation = { ...explain(trace), trace };
    const [, parent, subtest] = SUBTEST.exec(title) ?? [];
    if (parent && subtest) {
      parents.add(nameOf(parent));
      failures.push({
        kind: 'test',
        name: nameOf(parent),
        ...explanation,
        detail: [subtest, ...explanation.detail],
      });
    } else if (phase === 'collecting')
      failures.push({ kind: 'load', name: subject, file: subject, ...explanation });
    else
      failures.push({
        kind: phase === 'at teardown of' ? 'hook' : 'test',
        name: nameOf(subject.replace(/^\[doctest\] /, '')),
        ...explanation,
      });
  }
  return { failures, parents };
}

/** Separates what pytest always prints from what depends on `-v` and `CI`. */
function explain(trace: string[]): Pick<Finding, 'detail' | 'extra' | 'cut'> {
  const marked = trace.filter((line) => /^E(?: |$)/.test(line)).map((line) => line.slice(1));
  const all =
    marked.length === 0 && trace.some((line) => TRACEBACK.test(line)) ? pythonExceptions(trace) : marked;
  // A doctest is quoted with its line numbers.
  const lines = (all.length > 0 ? all : trace.filter((line) => !/^\d{3,}(?: |$)/.test(line)))
    .map((line) => line.trim())
    .filter((line) => line !== '' && !HINT.test(line));
  const [head = '', ...rest] = upTo(lines, /^Full diff:/);
  const fullDiff = lines.slice(rest.length + 2).filter((line) => /^[-+] /.test(line));
  // A bare truth value says nothing without the call that gave it.
  const origin = /assert (?:False|None|not True)$/.test(head)
    ? all.flatMap((line) => /^ *\+ +(where .*)$/.exec(line)?.[1] ?? [])
    : [];
  const extra = [...fullDiff, ...origin.map((line) => (line.includes('...') ? ELIDED : line))];
  const isTruncated = all.some((line) => line.includes('...Full output truncated'));
  const cut = isTruncated && rest.length + 1 === lines.length;
  const shown = withoutCommonItems(cut ? rest.slice(0, -1) : rest);
  return {
    detail: [withElisions(head), ...inStableOrder(shown)],
    extra: extra.length > 0 && !isTruncated ? extra : undefined,
    cut,
  };
}

function withoutCommonItems(lines: string[]): string[] {
  const before = upTo(lines, /^Common items:$/);
  const rest = lines.slice(before.length);
  return [...before, ...rest.slice(upTo(rest, /^(?:Differing items|Left contains|Right contains)/).length)];
}

/** The keys of dicts and the members of sets come in hash order. */
function inStableOrder(lines: string[]): string[] {
  return lines.some((line) => /^(?:Differing|Extra) items/.test(line)) ? lines.toSorted() : lines;
}

function withElisions(head: string): string {
  const message = head.replace(/^AssertionError: /, '');
  return message.startsWith('assert ') ? message.replace(/(?:, )?\.\.\./g, ELIDED) : message;
}

/** The short summary cuts a message at the terminal's width. */
function summaryMessage(message: string | undefined): string[] {
  if (!message || 'AssertionError: '.startsWith(message.replace(/\.\.\.$/, ''))) return [];
  return [withElisions(message).replace(/\.\.\.$/, ELIDED)];
}

function nameOf(id: string): string {
  const [path = ''] = id.split('[', 1);
  return path.split(/::|\./).join(NAME_SEPARATOR) + id.slice(path.length);
}
