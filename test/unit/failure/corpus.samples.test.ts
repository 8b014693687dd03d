import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareReadings, readCaptured } from '../../../src/failure/index.js';
import { compareRuns } from '../../../src/index.js';
import { samples } from '../../support/twin.js';

const ANSWERS = {
  same: 'same-failure',
  different: 'different-failure',
  hollow: 'hollow-pass',
  fixed: 'passed',
};

test('every pair of the corpus gets its label', () => {
  const pairs = readFileSync(join(samples, 'corpus/identity.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(pairs.length).toBeGreaterThan(100);
  expect(pairs.filter(({ a, b, label }) => compareRuns(a, b) !== ANSWERS[label]).map(({ id }) => id)).toEqual(
    [],
  );
});

test.each([
  [
    'date-fns-2068',
    'eachHourOfInterval > returns every hour across a DST fall back in the system time zone',
    '1604210400000',
  ],
  ['dayjs-localizedformat-tz', 'Should not interpolate characters inside square brackets', '1969 l 1969'],
])('the capsule %s is read from its tail', (folder, name, value) => {
  const { command } = readdirSync(join(samples, 'capsules', folder))
    .filter((file) => file.endsWith('.json'))
    .map((file) => JSON.parse(readFileSync(join(samples, 'capsules', folder, file), 'utf8')))
    .find((capsule) => capsule.command.failure);
  const reading = readCaptured(command);
  expect(reading.failures.map((failure) => failure.name)).toEqual([name]);
  expect(reading.keyLines.join('\n')).toContain(value);
  const other = readCaptured({
    ...command,
    failure: { outputTail: command.failure.outputTail.replace(value, '7') },
  });
  expect(compareReadings(reading, other).result).toBe('different-failure');
});
