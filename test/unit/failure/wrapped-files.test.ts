import { expect, test } from 'vitest';
import { compareReadings, findBreakage, readRun } from '../../../src/failure/index.js';

/** What Node 18.12 prints for files, each given as its failing test's name, or null when it passes. */
function runOf(files) {
  const failing = (name) => `  stdout: |-
    TAP version 13
    # Subtest: ${name}
    not ok 1 - ${name}
      ---
      duration_ms: 3.8
      error: 'it is wrong'
      ...
  error: 'test failed'
`;
  const points = Object.entries(files).map(
    ([file, name], at) =>
      `${name ? 'not ' : ''}ok ${at + 1} - /app/${file}\n  ---\n  duration_ms: 148.7\n${name ? failing(name) : ''}  ...\n`,
  );
  const failed = Object.values(files).filter(Boolean).length;
  const totals = `# tests ${points.length}\n# pass ${points.length - failed}\n# fail ${failed}\n`;
  return readRun({ exitCode: failed ? 1 : 0, output: `TAP version 13\n${points.join('')}${totals}` });
}

const before = runOf({ 'a.test.js': 'midnight', 'b.test.js': null });

const brokenBetween = (before, after) => findBreakage(before, after).broken.map(({ label }) => label);

test('a file that now passes is a pass, though not by name', () => {
  const after = runOf({ 'a.test.js': null, 'b.test.js': null });
  expect(compareReadings(before, after)).toMatchObject({ result: 'passed', passedByName: false });
});

test('a file that no longer runs is a hollow pass', () => {
  expect(compareReadings(before, runOf({ 'b.test.js': null })).result).toBe('hollow-pass');
});

test('a test whose name was hidden while it passed counts as a regression', () => {
  expect(brokenBetween(before, runOf({ 'a.test.js': null, 'b.test.js': 'noon' }))).toEqual(['noon']);
});
