import { expect, test } from 'vitest';
import { compareReadings, createCondenser, readRun } from '../../../src/failure/index.js';

function subtest(title, points) {
  const failed = points.some((point) => point.startsWith('not ok'));
  const inside = [...points, `1..${points.length}`].map((line) => `    ${line}`);
  return [`# Subtest: ${title}`, ...inside, `${failed ? 'not ' : ''}ok 1 - ${title} # time=3ms`];
}

/** node-tap's output, with so many passes before the failure that an excerpt drops its heading. */
function reading(failing, limit) {
  const passes = Array.from({ length: 900 }, (_, at) => `ok ${at + 1} - case ${at}`);
  const tests = [
    subtest('versions', passes),
    subtest('ranges', [...passes, `not ok 901 - ${failing}`, ...passes]),
  ];
  const condenser = createCondenser({ limit });
  condenser.write(['TAP version 13', ...tests.flat(), '1..2', '# time=9ms'].join('\n'));
  return readRun({ exitCode: 1, output: condenser.end().excerpt });
}

test('an assertion whose heading the excerpt left out is not taken for one of an earlier test', () => {
  const excerpt = reading('1.x.5 is invalid', 20_000);
  expect(excerpt.failures.map(({ name }) => name)).not.toContain('versions');
  expect(compareReadings(excerpt, reading('1.x.5 is invalid')).result).toBe('same-failure');
  expect(compareReadings(excerpt, reading('x.1 is invalid')).result).toBe('different-failure');
});
