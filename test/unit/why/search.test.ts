import fc from 'fast-check';
import { expect, test } from 'vitest';
import { partsOf } from '../../../src/engine/why/file-parts.js';
import { findCause } from '../../../src/engine/why/search.js';

const variables = (count) =>
  Array.from({ length: count }, (_, at) => ({ kind: 'variable', name: `V${at}`, value: '1' }));

const among = (count, rest = {}) => ({ groups: [variables(count)], mentioned: new Set(), ...rest });

/** A command that fails when it has all of `needed`, and counts its runs. */
function failingWith(needed) {
  const rerun = async (items) => {
    rerun.runs += 1;
    return needed.every((name) => items.some((item) => item.name === name)) ? 'fail' : 'pass';
  };
  return Object.assign(rerun, { runs: 0 });
}

test('a variable that the source names, among 100, takes at most 12 runs, wherever it is', async () => {
  for (const { name } of variables(100)) {
    for (const hasFailed of [false, true]) {
      const rerun = failingWith([name]);
      expect(
        (await findCause(rerun, among(100, { hasFailed, mentioned: new Set([name]) }))).items,
      ).toMatchObject([{ name }]);
      expect(rerun.runs + Number(hasFailed)).toBeLessThanOrEqual(12);
    }
  }
});

test('it finds exactly the items that the failure needs', async () => {
  const names = variables(60).map(({ name }) => name);
  await fc.assert(
    fc.asyncProperty(fc.subarray(names, { minLength: 1, maxLength: 4 }), async (needed) => {
      const { items } = await findCause(failingWith(needed), among(60));
      expect(items.map(({ name }) => name)).toEqual(needed);
    }),
    { seed: 16 },
  );
});

test('it names nothing for a failure that needs none, never returns, or comes and goes', async () => {
  expect(await findCause(failingWith([]), among(9))).toEqual({ kind: 'needs-none' });
  for (const hasFailed of [false, true])
    expect(await findCause(failingWith(['other']), among(9, { hasFailed }))).toEqual({ kind: 'absent' });
  let runs = 0;
  expect(await findCause(async () => (runs++ % 3 ? 'fail' : 'pass'), among(9))).toEqual({
    kind: 'flaky',
  });
});

test.each([0.2, 0.43, 0.7])(
  'a test that fails at a rate of %d gets a cause under 1 time in 100',
  async (rate) => {
    const draws = fc.sample(fc.noBias(fc.nat(999)), { seed: 16, numRuns: 50_000 });
    let blamed = 0;
    for (let round = 0; round < 500; round++) {
      const rerun = async () => (draws.pop() < rate * 1000 ? 'fail' : 'pass');
      if ((await findCause(rerun, among(60, { hasFailed: true }))).kind === 'cause') blamed += 1;
    }
    expect(blamed).toBeLessThan(5);
  },
);

test.each([
  ['A=1\r\nB=2\r\nC=3', 1, 'B=2\r\n'],
  ['[a]\nx = 1\n\n[b]\ny = 2\nz = 3\n', 2, '[b]\nz = 3\n'],
  ['a:\n  x: 1\n  b:\n    y: 2\nc: 3\n', 1, 'a:\n  b:\n    y: 2\n'],
  [
    '<s>\n  <a>\n    <x/>\n  </a>\n  <b>\n    <y/>\n  </b>\n</s>\n',
    1,
    '<s>\n  <b>\n    <y/>\n  </b>\n</s>\n',
  ],
  ['{"a":{"x":1,"y":[2]},"b":3}', 1, '{\n  "a": {\n    "y": [\n      2\n    ]\n  }\n}\n'],
])('a part of %j keeps what stands around it', (text, part, expected) => {
  expect(partsOf(text).keeping([part])).toBe(expected);
});

test('all the parts of a text are all its lines that are not blank', () => {
  const line = fc.constantFrom('[a]', 'x = 1', '  y', '    z', '}', '  </a>', '');
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const parts = partsOf(lines.map((each) => `${each}\n`).join(''));
      const whole = parts.keeping([...Array(parts.count).keys()]);
      expect(whole.split('\n').filter(Boolean)).toEqual(lines.filter(Boolean));
    }),
    { seed: 16 },
  );
});
