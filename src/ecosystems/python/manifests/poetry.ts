import { compare, valid } from '@renovatebot/pep440';
import {
  anyVersionOf,
  joinMarkers,
  normaliseName,
  parseExtras,
  type Requirement,
  withMarker,
} from '../requirement.js';
import { fromSource } from './locations.js';
import { isTable, listSome, type Table, textOf, textsOf } from './toml.js';

const CLAUSE = /(\^|~=?|[<>]=?|[=!]?=)?\s?v?(\d[\w.*+!-]*)/g;

/** The entries of a table such as `tool.poetry.dependencies`: the optional ones, or the others. */
export function poetryRequirements(table: Table, folder: string, optional = false): Requirement[] {
  return Object.entries(table)
    .filter(([name]) => name !== 'python')
    .flatMap(([name, value]) =>
      listSome(value)
        .map((entry): Table => (isTable(entry) ? entry : { version: entry }))
        .filter((entry) => (entry.optional === true) === optional)
        .map((entry) => {
          const requirement = {
            ...anyVersionOf(normaliseName(name)),
            extras: parseExtras(textsOf(entry.extras).join()),
            specifier: poetrySpecifier(textOf(entry.version) ?? '*'),
          };
          return withMarker(fromSource(requirement, entry, folder), markerOf(entry));
        }),
    );
}

/** Poetry's range in PEP 440, which has no `||`: alternatives become their span, less the gaps between them. */
export function poetrySpecifier(range: string): string {
  const alternatives = alternativesOf(range);
  if (alternatives.length === 1) return alternatives.flat().sort().join(',');
  const spans = alternatives.map(spanOf).sort((a, b) => compare(a.from, b.from));
  const [first] = spans;
  const ends = spans.flatMap(({ to }) => to ?? []).sort(compare);
  const last = spans.find(({ to }) => to === ends.at(-1));
  const clauses = [`>=${first?.from}`, ...alternatives.flat().filter((clause) => clause.startsWith('!='))];
  if (ends.length === spans.length) clauses.push(`${last?.inclusive ? '<=' : '<'}${last?.to}`);
  for (const [index, span] of spans.entries()) {
    const next = spans[index + 1];
    if (next && span.to) clauses.push(...gapBetween(span.to, span.inclusive, next.from));
    if (span.exclusive) clauses.push(`!=${span.from}`);
  }
  return [...new Set(clauses)].sort().join(',');
}

function alternativesOf(range: string): string[][] {
  return range
    .replace(/\s+/g, ' ')
    .split(/\|+/)
    .map((part) =>
      [...part.matchAll(CLAUSE)].flatMap(([, operator, version = '']) => expand(operator, version)),
    );
}

function expand(operator: string | undefined, version: string): string[] {
  const numbers = numbersOf(version);
  if (operator === '^') {
    const significant = numbers.findIndex((number) => number > 0);
    return [`>=${version}`, `<${bump(numbers, significant < 0 ? numbers.length - 1 : significant)}`];
  }
  if (operator === '~') return [`>=${version}`, `<${bump(numbers, Math.min(1, numbers.length - 1))}`];
  return [`${!operator || operator === '=' ? '==' : operator}${version}`];
}

interface Span {
  from: string;
  exclusive: boolean;
  to?: string;
  inclusive: boolean;
}

function spanOf(clauses: string[]): Span {
  const span: Span = { from: '0', exclusive: false, inclusive: false };
  for (const clause of clauses) {
    const [, operator, written = ''] = /^(\D*)(.*)$/.exec(clause) ?? [];
    const numbers = numbersOf(written);
    const version = valid(written) ?? numbers.join('.');
    if (operator === '!=') continue;
    if (operator?.startsWith('<')) Object.assign(span, { to: version, inclusive: operator === '<=' });
    else Object.assign(span, { from: version, exclusive: operator === '>' });
    if (operator === '~=') span.to = bump(numbers, Math.max(0, numbers.length - 2));
    else if (written.endsWith('*')) span.to = bump(numbers, numbers.length - 1);
    else if (operator === '==') Object.assign(span, { to: version, inclusive: true });
  }
  return span;
}

/** More numbers than a project is likely to use in one place of its versions. */
const MOST_RELEASES = 100;

/** Exclusions for the releases from `start` up to `end`, as whole series where possible. */
function gapBetween(start: string, startAllowed: boolean, end: string): string[] {
  if (compare(start, end) >= 0) return [];
  const from = numbersOf(start);
  if (startAllowed) from.splice(0, 3, from[0] ?? 0, from[1] ?? 0, (from[2] ?? 0) + 1);
  while (from.length > 1 && from.at(-1) === 0) from.pop();
  const to = numbersOf(end);
  const series = (prefix: number[], first: number, limit = first + MOST_RELEASES): string[] =>
    Array.from(
      { length: Math.min(limit - first, MOST_RELEASES) },
      (_, step) => `!=${[...prefix, first + step].join('.')}.*`,
    );
  const fork = to.findIndex((number, place) => number !== (from[place] ?? 0));
  if (fork < 0) return [];
  const firstAt = (place: number): number => (from[place] ?? 0) + (place < from.length - 1 ? 1 : 0);
  return [
    ...from.flatMap((_, place) => (place > fork ? series(from.slice(0, place), firstAt(place)) : [])),
    ...series(to.slice(0, fork), firstAt(fork), to[fork]),
    ...to.flatMap((number, place) => (place > fork ? series(to.slice(0, place), 0, number) : [])),
  ];
}

function numbersOf(version: string): number[] {
  return (/^\d+(?:\.\d+)*/.exec(version)?.[0] ?? '0').split('.').map(Number);
}

function bump(numbers: number[], place: number): string {
  return [...numbers.slice(0, place), (numbers[place] ?? 0) + 1].join('.');
}

function markerOf(entry: Table): string | undefined {
  const pythons = alternativesOf(textOf(entry.python) ?? '').map((clauses) =>
    clauses
      .map((clause) => {
        const [, operator, version = ''] = /^(\D*)(.*)$/.exec(clause) ?? [];
        return `${version.split('.').length > 2 ? 'python_full_version' : 'python_version'} ${operator} "${version}"`;
      })
      .join(' and '),
  );
  const platform = textOf(entry.platform);
  return joinMarkers('and', [
    textOf(entry.markers),
    joinMarkers('or', pythons),
    platform && `sys_platform == "${platform}"`,
  ]);
}
