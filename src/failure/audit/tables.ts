import { without } from '../collections.js';
import { reason } from '../comparison/reasons.js';
import { samePath } from '../identity/paths.js';
import type { Failure, Reason } from '../reading.js';
import { declarationsOf, isWithin } from './declarations.js';
import { compact, SHORT_STRING, type Source, stringsIn, tokensOf } from './source.js';
import type { TestFile } from './test-files.js';

/** The start of a tuple, a record, or a call that makes one. Go's may have a name before it. */
const RECORD = /^(?:" *": *)?[\w.&]*[([{]/;
const SCALAR = /^(?:" *"|-?\d[\w.]*)$/;
/** What comes just before a list of plain values that a test is run for. */
const DRIVES_TEST = /(?:\b(?:of|in)|\.(?:each|for)\(|parametrize\([^()]*,|Source\([\w =]*|\brange \S+)\s*$/;

interface Table {
  at: number;
  rows: string[];
}

/** The row of a table of cases that the failure is about is gone, and no new one has taken its place. */
export function droppedRow(failures: Failure[], files: TestFile[]): Reason | undefined {
  const tables = new Map(files.map((file) => [file, tablesIn(file.old.source)]));
  const keysOf = (all: Table[]): Set<string> => new Set(all.flatMap(({ rows }) => rows.map(compact)));
  const oldKeys = keysOf([...tables.values()].flat());
  const nowKeys = keysOf(files.flatMap(({ now }) => tablesIn(now.source)));
  if (nowKeys.size >= oldKeys.size) return undefined;
  const tokens = (side: 'added' | 'removed'): string[] =>
    files.flatMap(({ edit }) => edit[side].flatMap(tokensOf));
  const lost = new Set(without(tokens('removed'), tokens('added')));
  const isKept = (row: string): boolean => nowKeys.has(compact(row));
  // A row that became a test of its own has lost none of its values.
  const isGone = (row: string): boolean =>
    !isKept(row) && literalsOf(row).some((literal) => tokensOf(literal).some((token) => lost.has(token)));

  for (const [file, own] of tables) {
    for (const { at, rows } of own.filter(({ rows }) => rows.some(isKept) && rows.some(isGone))) {
      for (const failure of failures.filter((failure) => mayUse(failure, file, at))) {
        const row = likeliestRows(failure, rows).find(isGone);
        if (row) return reason('assertion-removed', `${file.edit.path}: the case ${row}`);
      }
    }
  }
  return undefined;
}

/** A table serves the test that it stands in, or any of its file if it stands in none. */
function mayUse(failure: Failure, { edit, old }: TestFile, at: number): boolean {
  const tests = declarationsOf(failure, old.declarations);
  if (tests.length > 0) return isWithin(at, tests) || !isWithin(at, old.declarations);
  return failure.sites.length === 0 || failure.sites.some(({ file }) => samePath(file, edit.path));
}

/** The rows with the most values that the failure mentions. */
function likeliestRows({ name, detail }: Failure, rows: string[]): string[] {
  const words = (text: string): string => ` ${tokensOf(text.replaceAll('_', ' ')).join(' ')} `;
  const said = words([name, ...detail].join('\n'));
  const scores = rows.map((row) => literalsOf(row).filter((literal) => said.includes(words(literal))).length);
  const best = scores.reduce((one, other) => Math.max(one, other), 1);
  return rows.filter((_, index) => scores[index] === best);
}

function literalsOf(row: string): string[] {
  const numbers = tokensOf(row.replace(SHORT_STRING, '').replaceAll(',', ' ')).filter((token) =>
    /^-?\d/.test(token),
  );
  return [...stringsIn(row).flatMap((text) => text.split(',')), ...numbers];
}

/** The outermost lists of records, and those of plain values that a test is run for. */
function tablesIn({ structure, code }: Source): Table[] {
  const tables: Table[] = [];
  const open: number[][] = [];
  for (const { 0: mark, index } of structure.matchAll(/[()[\]{},]/g)) {
    if ('([{'.includes(mark)) open.push([index]);
    else open.at(-1)?.push(index);
    const cuts = ')]}'.includes(mark) ? open.pop() : undefined;
    const [at = 0, ...ends] = cuts ?? [];
    if (ends.length < (mark === ']' ? 1 : 2)) continue;
    const before = structure.slice(Math.max(0, at - 200), at);
    if (mark !== '}' && /[\w)\]]$/.test(before) && !before.endsWith('.of')) continue;
    const cells = (text: string): string[] =>
      ends.map((end, nth) => text.slice((cuts?.[nth] ?? 0) + 1, end).trim()).filter(Boolean);
    const shapes = cells(structure);
    const isRow = (shape: string): boolean =>
      (RECORD.test(shape) && ')]}'.includes(shape.slice(-1))) ||
      (SCALAR.test(shape) && DRIVES_TEST.test(before));
    if (shapes.length === 0 || !shapes.every(isRow)) continue;
    while ((tables.at(-1)?.at ?? -1) > at) tables.pop();
    tables.push({ at, rows: cells(code) });
  }
  return tables;
}
