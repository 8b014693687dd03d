import { isRecord, textOf } from '../../../support/shapes.js';
import {
  anyVersionOf,
  joinMarkers,
  normaliseName,
  parseExtras,
  type Requirement,
  withMarker,
} from '../requirement.js';
import { fromSource } from './locations.js';
import { itemsOf, type Table, textsOf } from './toml.js';

const CLAUSE = /(\^|~=?|[<>]=?|[=!]?=)?\s?v?(\d[\w.*+!-]*)/g;

/** The entries of a table such as `tool.poetry.dependencies`: the optional ones, or the others. */
export function poetryRequirements(table: Table, folder: string, optional = false): Requirement[] {
  return Object.entries(table)
    .filter(([name]) => name !== 'python')
    .flatMap(([name, value]) =>
      itemsOf(value)
        .map((entry): Table => (isRecord(entry) ? entry : { version: entry }))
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

/** Poetry's range in PEP 440 clauses, with `||` between its alternatives. */
export function poetrySpecifier(range: string): string {
  return alternativesOf(range)
    .map((clauses) => clauses.sort().join(','))
    .join('||');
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
