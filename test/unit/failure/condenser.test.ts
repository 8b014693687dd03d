import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareReadings, createCondenser, readRun } from '../../../src/failure/index.js';
import { failed, recorded } from './recorded.js';

const SETTINGS = { seed: 20, numRuns: 100 };

function condense(output, { chunk = 65_536, limit = undefined } = {}) {
  const condenser = createCondenser({ limit });
  for (let at = 0; at < output.length; at += chunk) condenser.write(output.slice(at, at + chunk));
  return condenser.end();
}

const noise = (count, text = 'step') =>
  Array.from({ length: count }, (_, index) => `${text} ${index}\n`).join('');
const outputs = Object.values(recorded).flatMap((runs) => Object.values(runs).map(({ output }) => output));
const pieces = fc.oneof(
  fc.constantFrom(...outputs),
  fc.nat(700).map((count) => noise(count)),
  fc.constantFrom(
    '\x1b[2A',
    '\x1b[K',
    '\r',
    '\n\n\n\n\n',
    '\x1b',
    '\x1b]0;title\x07',
    'error: no tea\n',
    'x'.repeat(20_000),
  ),
  fc.string({ unit: 'binary-ascii' }),
);
const mixtures = fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join(''));

test('an excerpt reads as the whole output does, however the stream is cut', () => {
  const property = fc.property(mixtures, fc.integer({ min: 1, max: 5000 }), (output, chunk) => {
    expect(readRun(failed(condense(output, { chunk }).excerpt))).toEqual(readRun(failed(output)));
  });
  fc.assert(property, SETTINGS);
});

test('a reading survives JSON, and is the same failure as itself', () => {
  const property = fc.property(mixtures, (output) => {
    const reading = readRun(failed(output));
    expect(compareReadings(JSON.parse(JSON.stringify(reading)), reading).result).toBe('same-failure');
  });
  fc.assert(property, SETTINGS);
});

test.each(Object.keys(recorded))(
  '%s: a failure far from either end is kept, and the noise is not',
  (tool) => {
    const { pipe } = recorded[tool];
    const { excerpt } = condense(noise(5000) + pipe.output + noise(5000), { limit: 200_000 });
    expect(excerpt.length).toBeLessThan(pipe.output.length + 6000);
    expect(readRun({ ...pipe, output: excerpt }).signature).toBe(readRun(pipe).signature);
  },
);

test('logged errors do not crowd a failure out', () => {
  const { pipe } = recorded.vitest;
  const { excerpt } = condense(noise(20_000, 'error: retry') + pipe.output + noise(1000), { limit: 200_000 });
  expect(readRun(failed(excerpt))).toMatchObject({ signature: readRun(pipe).signature, partial: false });
});

test('past its limit an excerpt is compared on the failures that it holds', () => {
  const output = Array.from({ length: 400 }, (_, index) =>
    recorded.jest.pipe.output.replaceAll('cart', `cart${index}`),
  ).join('');
  const { excerpt } = condense(output, { limit: 50_000 });
  const reading = readRun(failed(excerpt));
  expect(excerpt.length).toBeLessThan(50_000 + 64_000);
  expect(reading.partial).toBe(true);
  expect(compareReadings(reading, readRun(failed(output))).result).toBe('same-failure');
  expect(compareReadings(reading, readRun(failed(output.replace('116', '117')))).result).toBe(
    'different-failure',
  );
});

test('the tail is the last 200 lines as a terminal leaves them, 64,000 characters at most', () => {
  expect(condense(noise(1000)).tail).toBe(noise(1000).trimEnd().split('\n').slice(-200).join('\n'));
  expect(condense(noise(300, 'x'.repeat(999))).tail.length).toBeLessThanOrEqual(64_000);
  expect(condense('10%\r\x1b[32m100%\x1b[0m\nwaiting\n\x1b[1A\x1b[2Kdone\n').tail).toBe('100%\ndone');
});

test('a very long line keeps its start and its end', () => {
  const { tail } = condense(`start${'x'.repeat(10_000_000)}end`);
  expect(tail).toMatch(/^startx{3995}…x{3997}end$/);
});
