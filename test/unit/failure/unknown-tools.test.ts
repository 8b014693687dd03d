import { describe, expect, test } from 'vitest';
import { compareRuns } from '../../../src/failure/index.js';
import { failed } from './recorded.js';

const shapes = {
  'a numbered heading': (name, value) =>
    `  1) Failure:\n${name} [cart.t:6]:\n--- want\n+++ have\n-119\n+${value}\n`,
  'a bare heading': (name, value) => `Failure:\n${name}\nthe total is ${value}\n`,
  'a heading that stands apart': (name, value) => `=== FAILURE ===\n\n${name}\nthe total is ${value}\n`,
  'a numbered name': (name, value) => `There was 1 failure:\n\n1) ${name}\nThe total is ${value}.\n`,
  'a message between the name and its diff': (name, value) =>
    `FAIL ${name}\ntotals differ\n-119\n+${value}\n`,
};

describe.each(Object.entries(shapes))('a report with %s', (_shape, report) => {
  const run = (text, seconds = 1) =>
    failed(`${text}\nDone in ${seconds}s\n4 cases, 1 failure, 0 omissions\n`);
  const first = run(report('adds the tax', 116));

  test('is told apart by its test and by its values', () => {
    expect(compareRuns(first, run(report('adds the tax', 116), 2))).toBe('same-failure');
    expect(compareRuns(first, run(report('counts the items', 116)))).toBe('different-failure');
    expect(compareRuns(first, run(report('adds the tax', 117)))).toBe('different-failure');
  });

  test('keeps each value with its test, in any order', () => {
    const both = (...pairs) => run(pairs.map((pair) => report(...pair)).join('\n'));
    expect(compareRuns(both(['tax', 1], ['sum', 2]), both(['sum', 2], ['tax', 1]))).toBe('same-failure');
    expect(compareRuns(both(['tax', 1], ['sum', 2]), both(['tax', 2], ['sum', 1]))).toBe('different-failure');
  });
});

test.for(['/srv/c++/shop', '/srv/café (2)/shop', '/srv/@acme/shop'])(
  'a position under %s is no value',
  (root) => {
    const at = (folder) => ({ exitCode: 1, root: folder, output: `${folder}/pack.c:399: error: 5 != 12\n` });
    expect(compareRuns(at(root), at('/srv/shop'))).toBe('same-failure');
  },
);
