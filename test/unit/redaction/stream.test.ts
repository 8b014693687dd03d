import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';
import { generator, samples } from './forms.js';

function streamed(text, chunkSize) {
  const redactor = createRedactor({ env: {} });
  const parts = [];
  const stream = redactor.stream((part) => parts.push(part));
  for (let at = 0; at < text.length; at += chunkSize) stream.write(text.slice(at, at + chunkSize));
  stream.end();
  return { parts, counts: redactor.counts() };
}

const secrets = samples(1).map(({ text }) => `${text}ok 1 - next\n`);
const token = `${'gh'}p_${generator(1).alnum(36)}`;

test.each([
  ['many lines', secrets.join('').repeat(50)],
  ['one line', `${token} 😀 `.repeat(14_000)],
])('gives the same result as the whole text for %s, however it is chunked', (_name, text) => {
  const redactor = createRedactor({ env: {} });
  const whole = redactor.text(text);
  for (const chunkSize of [7, text.length]) {
    const { parts, counts } = streamed(text, chunkSize);
    expect(parts.length).toBeGreaterThan(2);
    expect(parts.join('') === whole).toBe(true);
    expect(parts.every((part) => Buffer.from(part).toString() === part)).toBe(true);
    expect(counts).toEqual(redactor.counts());
  }
});

test('holds back a bounded part of a line that never ends', () => {
  let heldBack = 0;
  const stream = createRedactor({ env: {} }).stream((part) => {
    heldBack -= part.length;
  });
  for (let chunks = 0; chunks < 160; chunks++) {
    heldBack += 65_536;
    stream.write('x'.repeat(65_536));
    expect(heldBack).toBeLessThan(600_000);
  }
});

// A pattern that backtracked badly would not finish these.
test('keeps every line of repetitive text made of the rules’ own pieces', () => {
  const pieces = [
    'password',
    'key',
    '=',
    ':',
    '"',
    '\\',
    ' ',
    '\n',
    '://',
    '@',
    'eyJ',
    '.',
    'aB3',
    '-',
    'curl ',
    '-u ',
    '>',
  ];
  const more = [
    'Cookie: ',
    'Bearer ',
    'BEGIN PRIVATE KEY',
    'END PRIVATE KEY',
    '\x1b[',
    'sk-',
    '%3A',
    '(',
    '_',
    '$',
  ];
  const units = fc.array(fc.constantFrom(...pieces, ...more), { minLength: 1, maxLength: 5 });
  const redactor = createRedactor({ env: { A_TOKEN: 'aB3aB3aB3-key' }, home: '/home/ada' });
  const property = fc.property(units, (unit) => {
    const text = unit.join('').repeat(30_000 / unit.join('').length);
    expect(redactor.text(text).split('\n').length).toBe(text.split('\n').length);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
