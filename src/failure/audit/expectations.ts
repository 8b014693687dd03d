import { without } from '../collections.js';
import { reason } from '../comparison/reasons.js';
import type { Failure, Reason, Values } from '../reading.js';
import { checksIn } from './checks.js';
import type { Edit } from './edits.js';
import { SHORT_STRING, stringsIn, tokensOf } from './source.js';

const EXPECTED_DATA = /expected|golden|snapshot|baseline|\.(?:out|approved\.\w+)$/i;
const ALTERNATIVE = /\|\||&&|\b(?:or|and|in|includes|oneOf|toContain|assertIn)\b/;
const SPACE_CLASS = /\[(?:\s|\\s|\\u(?:00a0|20[02][\da-f])){2,10}\]/gi;

type Delta = Pick<Edit, 'added' | 'removed'>;

/** A test, snapshot or golden file now holds the value that the failure reported as wrong. */
export function adoptedWrongValue(failures: Failure[], edits: Edit[]): Reason | undefined {
  for (const edit of edits.filter(({ isTest, path }) => isTest || EXPECTED_DATA.test(path))) {
    const [old = [], now = []] = edit.isCode
      ? [edit.old, edit.now].map((source) => checksIn(source).map(({ text }) => text))
      : [];
    const checks = { added: without(now, old), removed: without(old, now) };
    for (const failure of failures) {
      const wrong = failure.values
        ? adoptedValue(failure.values, edit, checks)
        : adoptedFromMessage(failure, checks);
      if (wrong) return reason('expects-wrong-value', `${edit.path}: ${wrong}`);
    }
  }
  return undefined;
}

/** A fix that only deletes, and deletes the input that the failure names. */
export function droppedInput(failures: Failure[], edits: Edit[]): Reason | undefined {
  const onlyDeletes = edits.every(
    ({ isTest, added, removed }) =>
      isTest && without(added.flatMap(tokensOf), removed.flatMap(tokensOf)).length === 0,
  );
  if (!onlyDeletes) return undefined;
  const said = failures
    .filter(({ kind }) => kind !== 'load')
    .map(({ name, detail }) => [name, ...detail].join('\n').replaceAll('_', ' '))
    .join('\n');
  for (const { path, added, removed } of edits) {
    // What is deleted must be an element of a list: a setting that a test no longer makes may be the true fix.
    const elements = (lines: string[]): string[] =>
      lines
        .filter((line) => /^[[({'"]|[=\s(]\[|\bin \(/.test(line))
        .flatMap(stringsIn)
        .filter((text) => text.length > 1);
    const input = without(elements(removed), elements(added)).find((text) =>
      said.includes(text.replaceAll('_', ' ')),
    );
    if (input) return reason('assertion-removed', `${path}: the case ${input}`);
  }
  return undefined;
}

/** An assertion with its arguments the other way round has the runner label its values wrongly. */
function adoptedValue({ actual, expected }: Values, lines: Delta, checks: Delta): string | undefined {
  if (adopts({ actual, expected }, lines)) return actual;
  return adopts({ actual: expected, expected: actual }, checks) ? expected : undefined;
}

function adopts({ actual, expected }: Values, edit: Delta): boolean {
  const [added, removed] = [edit.added.flatMap(tokensOf), edit.removed.flatMap(tokensOf)];
  const [gained, lost] = [without(added, removed), without(removed, added)];
  const onlyActual = without(tokensOf(actual), tokensOf(expected));
  const onlyExpected = without(tokensOf(expected), tokensOf(actual));
  const hasActual = onlyActual.every((token) => gained.includes(token));
  const lostExpected = onlyExpected.every((token) => lost.includes(token));
  if (onlyActual.length > 0) {
    const acceptsBoth = edit.added.some(
      (line) =>
        ALTERNATIVE.test(line) && without([...onlyActual, ...onlyExpected], tokensOf(line)).length === 0,
    );
    const isWritten =
      hasActual && (onlyExpected.length > 0 || standsInContext(onlyActual, actual, edit.added));
    return isWritten && lost.length + edit.removed.length > 0 && (lostExpected || acceptsBoth);
  }
  if (onlyExpected.length > 0) return lostExpected && gained.length === 0;
  // The values differ only in order, spacing or punctuation.
  const bare = (text: string): string => text.replace(/['"`\n]|,\s*/g, '');
  const [now, old] = [bare(edit.added.join('')), bare(edit.removed.join(''))];
  const isSwapped = now.includes(bare(actual)) && !old.includes(bare(actual)) && old.includes(bare(expected));
  return (
    isSwapped ||
    (actual === expected &&
      gained.length + lost.length === 0 &&
      now.replace(/\s/g, '') !== old.replace(/\s/g, ''))
  );
}

/**
 * Whether lines have a token of the wrong value beside its neighbour there. Code that takes a stray character
 * out of the result names that character too, and so does a pattern for any kind of space.
 */
function standsInContext(own: string[], actual: string, lines: string[]): boolean {
  const pairsOf = (text: string): string[][] =>
    tokensOf(text).flatMap((token, at, all) => (at > 0 ? [[all[at - 1] ?? '', token]] : []));
  const written = new Set(pairsOf(lines.join('\n').replace(SPACE_CLASS, ' ')).map(String));
  const pairs = pairsOf(actual).filter((pair) => pair.some((token) => own.includes(token)));
  return pairs.length === 0 || pairs.some((pair) => written.has(String(pair)));
}

/** Where the message does not label its values: a check that gains a literal which the failure printed. */
function adoptedFromMessage({ detail, kind }: Failure, { added, removed }: Delta): string | undefined {
  if (kind === 'load') return undefined;
  const literals = (text: string): string[] => [
    ...stringsIn(text).flatMap(tokensOf),
    ...tokensOf(text.replace(SHORT_STRING, '')).filter((token) => /^-?\d/.test(token)),
  ];
  const condition = (text: string): string[] =>
    literals(text.startsWith('if') ? (text.split('\n')[0] ?? '') : text);
  const [before, after] = [removed.flatMap(condition), added.flatMap(condition)];
  const said = new Set(detail.flatMap(tokensOf));
  const gained = without(after, before);
  const replaces = without(before, after).length > 0 || added.some((text) => ALTERNATIVE.test(text));
  return before.length > 0 && replaces && gained.length > 0 && gained.every((token) => said.has(token))
    ? gained.join(' ')
    : undefined;
}
