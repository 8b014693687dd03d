import { type Counts, isFromRunner, NAME_SEPARATOR, type Reading } from '../../output/reading.js';
import { ELIDED, sameText } from '../../output/wildcards.js';

const FILLER = new Set(
  'test tests should it a an the is are be to of for in on with when and that'.split(' '),
);

/** A test's own title, without its suites. */
export function titleOf(name: string): string {
  return name.split(NAME_SEPARATOR).at(-1) ?? name;
}

/** Whether a test that its source declares under `title` can be the one that a runner calls `name`. */
export function titleFits(title: string, name: string): boolean {
  // A table's values go where the title has a placeholder, or behind it in brackets.
  const pieces = title.split(/%[a-zA-Z#]|\$\{[^}]*\}|\$[a-zA-Z][\w.]*|\{\d*\}/);
  const fits = (part: string): boolean =>
    pieces.length > 1
      ? pieces.some((piece) => piece.trim() !== '') && sameText(pieces.join(ELIDED), part)
      : part === title || (part.startsWith(title) && /^ ?[[({]/.test(part.slice(title.length)));
  return (
    name.endsWith(NAME_SEPARATOR + title) ||
    name.split(NAME_SEPARATOR).some(fits) ||
    name.endsWith(` ${title}`)
  );
}

/** Whether one title can be a rewording of the other. */
export function areSimilar(a: string, b: string): boolean {
  const [x, y] = [wordsOf(a), wordsOf(b)];
  const shared = [...x].filter((word) => y.has(word)).length;
  const [shorter, longer] = [Math.min(x.size, y.size), Math.max(x.size, y.size)];
  if (a === b || (shared > 0 && shared === shorter && longer <= 4 * shorter)) return true;
  return shared >= 2 && 2 * shared >= 0.5 * (shorter + longer);
}

/** Whether two titles differ only in the values that a table of cases puts into them. */
export function areCasesOfOneTest(a: string, b: string): boolean {
  const template = (title: string): string => title.replace(/\[.*\]$|"[^"]*"|'[^']*'|-?\d[\d.]*/g, '#');
  return template(a) === template(b) && template(a).includes('#');
}

/** One runner's part of a run. A run without that runner may have its tests under another. */
export function partOf(reading: Reading, tool: string | undefined): Reading {
  if (reading.runners.length < 2 || !reading.runners.some((runner) => runner.tool === tool)) return reading;
  const own = <Item extends { tool?: string | undefined }>(items: Item[]): Item[] =>
    items.filter((item) => item.tool === tool);
  return {
    ...reading,
    runners: own(reading.runners),
    tests: own(reading.tests),
    failures: own(reading.failures),
  };
}

/** The runners that reported a failure. */
export function failingTools({ failures }: Reading): (string | undefined)[] {
  return [...new Set(failures.filter(isFromRunner).map(({ tool }) => tool))];
}

/** The totals of all runners in a run, if any printed them. */
export function totalCounts({ runners }: Reading): Counts | undefined {
  const all = runners.flatMap(({ counts }) => counts ?? []);
  const sum = (key: keyof Counts): number => all.reduce((total, counts) => total + counts[key], 0);
  return all.length > 0
    ? { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') }
    : undefined;
}

/** Whether a run names every test that passed. */
export function namesAllTests(reading: Reading): boolean {
  const named = reading.tests.filter(({ status }) => status === 'passed').length;
  const counts = totalCounts(reading);
  if (reading.runners.some(({ countsMore }) => countsMore))
    return reading.tests.length > 0 && !reading.partial;
  return counts ? named >= counts.passed : named > 0;
}

function wordsOf(title: string): Set<string> {
  const words =
    title
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(
    words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=\w{3})(?:ing|ed|es|e|s)$/, '')),
  );
}
