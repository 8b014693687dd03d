import { expect, test } from 'vitest';
import { compareReadings, focusOn, readRun } from '../../../src/failure/index.js';

const failing = readRun({
  exitCode: 1,
  output: 'FAIL test/cents.test.js\n  ● rounds\n\n    Expected: 1999\n\nTests:       1 failed, 1 total\n',
});

/** A script that runs jest twice. jest names the tests only of a run with one file. */
const twoRuns = (file) =>
  readRun({
    exitCode: 0,
    output: `PASS test/zones.test.js
  ✓ summer time
Tests:       1 passed, 1 total
Error: no report was written
PASS test/zones.test.js
PASS ${file}
Tests:       2 passed, 2 total
`,
  });

test.each([
  ['test/cents.test.js', 'passed'],
  ['test/label.test.js', 'hollow-pass'],
])('excusing a logged error leaves the files that passed: with %s it is %s', (file, result) => {
  const whole = twoRuns(file);
  expect(whole.failures).toHaveLength(1);
  const focused = focusOn(whole, ['rounds'], whole.failures);
  expect([focused.failures, compareReadings(failing, focused).result]).toEqual([[], result]);
});
