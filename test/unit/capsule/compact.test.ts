import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compactForm } from '../../../src/capsule/compact.js';
import { COMPACT_START } from '../../../src/capsule/format.js';
import { parseCapsule } from '../../../src/capsule/parse.js';
import { leadsIn } from '../../../src/github/leads.js';
import { sha256 } from '../../../src/support/hash.js';
import { sampleCapsule } from '../../support/capsule.js';

const packages = Array.from({ length: 3000 }, (_, at) => [
  `@scope/${sha256(`${at}`).slice(0, 12)}`,
  [`${at % 9}.${at % 31}.0`],
]);
const capsule = parseCapsule(
  JSON.stringify({ ...sampleCapsule(), resolved: { node: Object.fromEntries(packages) } }),
);
const compact = compactForm(capsule);

test('3,000 packages fit in a comment, and come back whole however it was saved', () => {
  expect(compact.length).toBeLessThan(65_000);
  const unfenced = compact.replaceAll('```', '');
  for (const text of [compact, `\ufeff${compact.replaceAll('\n', '\r\n')}`, unfenced]) {
    expect(parseCapsule(text)).toEqual(capsule);
    const [lead] = leadsIn(`Here:\n${text}\n\nThanks for looking`);
    expect(parseCapsule(lead.text)).toEqual(capsule);
  }
});

test('a paste that is cut short or damaged is refused', () => {
  const places = fc.integer({ min: 100, max: compact.length - 20 }).filter((at) => compact[at] !== '\n');
  fc.assert(
    fc.property(places, (at) => {
      const changed = compact.slice(0, at) + (compact[at] === 'A' ? 'B' : 'A') + compact.slice(at + 1);
      for (const text of [changed, `${compact.slice(0, at)}\n\`\`\``])
        expect(() => parseCapsule(text)).toThrow('cut short or damaged');
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('one that unpacks to more than 5 MB is refused', () => {
  const packed = gzipSync(' '.repeat(6e6)).toString('base64');
  expect(() => parseCapsule(`${COMPACT_START}\n${packed}`)).toThrow('larger than 5 MB');
});
