import { baseName } from '../../output/path-text.js';
import type { Failure } from '../../output/reading.js';

const VALUE = /"[^"]*"|'[^']*'|[[{(].*[\]})]|-?\d[\w.:-]*/g;

/** Whether two failures of one test come from one assertion, whatever values it saw. */
export function sameAssertion(a: Failure, b: Failure): boolean {
  if (a.kind !== b.kind || errorOf(a) !== errorOf(b)) return false;
  const [here, there] = [placeOf(a), placeOf(b)];
  if (here !== '' && here === there) return true;
  // A fix moves lines, so the same words and the same expectation count too.
  const isSameExpectation = a.values !== undefined && a.values.expected === b.values?.expected;
  return templateOf(a) === templateOf(b) && (here === '' || there === '' || isSameExpectation);
}

function errorOf({ detail }: Failure): string | undefined {
  return /^[\w.]*(?<!Assertion)(?:Error|Exception)\b/.exec(detail[0] ?? '')?.[0];
}

function placeOf({ sites }: Failure): string {
  return [...new Set(sites.map(({ file, line }) => `${baseName(file)}:${line}`))].sort().join(' ');
}

function templateOf({ detail }: Failure): string {
  return (detail[0] ?? '').slice(0, 1000).replace(VALUE, '#');
}
