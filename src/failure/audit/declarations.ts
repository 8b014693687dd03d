import type { Failure } from '../reading.js';
import { NAME_SEPARATOR } from '../reading.js';
import { closingOf, type Source } from './source.js';

const CALL =
  /(?<![\w$.])(?:[xf]?(?:it|test|specify)|t\.(?:test|Run))(?:\.\w+(?:\([^()]{0,200}\))?){0,3}(\()\s*(['"`])(.{0,300}?)\2/dg;
const FUNCTION =
  /\b(?:def (?=test)|func (?:\(\w+ \*?\w+\) )?(?=Test|Example|Fuzz)|fn |void |fun )(\w+|`[^`\n]+`)\s*\(/g;
const MARK = /^\s*(?:@|#\[)/;

/** A test in a source file. It spans the marks above it and its body. */
export interface Declaration {
  title: string;
  start: number;
  end: number;
}

export function declarationsIn(source: Source): Declaration[] {
  const { code, structure } = source;
  const isCode = ({ index }: RegExpExecArray): boolean => structure[index] === code[index];
  const calls = [...code.matchAll(CALL)].filter(isCode).map((match) => ({
    title: (match[3] ?? '').replace(/\\(.)/g, '$1'),
    start: match.index,
    end: closingOf(structure, match.indices?.[1]?.[0] ?? match.index),
  }));
  const functions = [...code.matchAll(FUNCTION)].filter(isCode).flatMap((match) => {
    const start = startOfMarks(code, match.index);
    const needsMark = /^(?:fn|void|fun) (?!test)/.test(match[0]);
    if (needsMark && !/test/i.test(code.slice(start, match.index))) return [];
    return [{ title: (match[1] ?? '').replaceAll('`', ''), start, end: endOfBody(source, match.index) }];
  });
  return [...calls, ...functions];
}

/** The declarations that a failing test's name refers to. */
export function declarationsOf({ name }: Failure, declarations: Declaration[]): Declaration[] {
  const titles = name.split(NAME_SEPARATOR).map((title) => title.replace(/^(\w+)[[(].*$/, '$1'));
  const matching = (title = ''): Declaration[] =>
    declarations.filter(
      (declaration) => declaration.title === title || declaration.title.replaceAll(' ', '_') === title,
    );
  return titles.map(matching).findLast((found) => found.length > 0) ?? [];
}

export function isWithin(at: number, declarations: Declaration[]): boolean {
  return declarations.some(({ start, end }) => start <= at && at < end);
}

function startOfMarks(code: string, at: number): number {
  let start = code.lastIndexOf('\n', at) + 1;
  while (start > 1) {
    const previous = code.lastIndexOf('\n', start - 2) + 1;
    if (!MARK.test(code.slice(previous, start))) break;
    start = previous;
  }
  return start;
}

function endOfBody({ structure, isIndented }: Source, at: number): number {
  const afterParameters = closingOf(structure, structure.indexOf('(', at));
  if (!isIndented)
    return closingOf(structure, Math.max(afterParameters, structure.indexOf('{', afterParameters)));
  const indent = /^[ \t]*/.exec(structure.slice(structure.lastIndexOf('\n', at) + 1, at))?.[0].length ?? 0;
  const dedent = new RegExp(String.raw`\n[ \t]{0,${indent}}[^\s"]`, 'g');
  dedent.lastIndex = afterParameters;
  return dedent.exec(structure)?.index ?? structure.length;
}
