import type { Difference } from '../factors/compare.js';
import { shortLine } from './text.js';

const MAX_VALUE = 100;

/** Each fact that differs between two capsules, under its category. */
export function formatCapsuleDifferences(differences: Difference[], names?: [a: string, b: string]): string {
  if (differences.length === 0) return 'No differences: the capsules record the same environment.';
  const width = Math.min(
    32,
    differences.reduce((widest, { key }) => Math.max(widest, key.length), 0),
  );
  const lines = differences.flatMap(({ category, key, a, b }, index) => [
    ...(category === differences[index - 1]?.category ? [] : ['', category]),
    `  ${shortLine(key).padEnd(width)}  ${show(a)} → ${show(b)}`,
  ]);
  const between = names ? `: ${names.map((name) => shortLine(name, MAX_VALUE)).join(' → ')}` : '';
  return [`${differences.length} difference${differences.length === 1 ? '' : 's'}${between}`, ...lines].join(
    '\n',
  );
}

function show(value: string | null): string {
  return value === null ? '(none)' : shortLine(value, MAX_VALUE) || '(empty)';
}
