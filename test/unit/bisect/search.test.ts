import fc from 'fast-check';
import { expect, test } from 'vitest';
import { neighbourReleases, releasesFromTo } from '../../../src/engine/bisect/releases.js';
import { findBoundary, minimalFailingSet } from '../../../src/engine/bisect/search.js';

const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const holds = (set, members) => members.every((member) => set.includes(member));

const problems = fc.integer({ min: 1, max: 60 }).chain((size) => {
  const item = fc.integer({ min: 0, max: size - 1 });
  return fc.record({
    items: fc.constant(upTo(size)),
    cheap: fc.integer({ min: 0, max: size }),
    width: fc.integer({ min: 1, max: 3 }),
    causes: fc.array(fc.uniqueArray(item, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 }),
    couple: fc.tuple(item, item),
    salt: fc.nat(),
  });
});

test('with every trial resolved, the search returns one of the causes exactly', async () => {
  await fc.assert(
    fc.asyncProperty(problems, async ({ causes, ...search }) => {
      const judge = async (set) => (causes.some((cause) => holds(set, cause)) ? 'fail' : 'pass');
      const found = await minimalFailingSet({ ...search, test: judge });
      expect(causes.map((cause) => cause.toSorted((a, b) => a - b))).toContainEqual(found);
    }),
    { seed: 11, numRuns: 300 },
  );
});

test('with trials unresolved at random, the set fails and no member can be dropped', async () => {
  await fc.assert(
    fc.asyncProperty(problems, async ({ causes, salt, ...search }) => {
      const judge = async (set) => {
        const luck = set.reduce((sum, item) => (sum * 31 + item + 7) % 1009, salt % 1009);
        if (luck % 4 === 0 && set.length < search.items.length) return 'unresolved';
        return causes.some((cause) => holds(set, cause)) ? 'fail' : 'pass';
      };
      const found = await minimalFailingSet({ ...search, test: judge });
      expect(await judge(found)).toBe('fail');
      for (const member of found)
        expect(await judge(found.filter((item) => item !== member))).not.toBe('fail');
    }),
    { seed: 12, numRuns: 300 },
  );
});

test('two innocent differences that only work together stay out of the answer', async () => {
  await fc.assert(
    fc.asyncProperty(problems, async ({ causes: [cause], couple, ...search }) => {
      fc.pre(!couple.some((item) => cause.includes(item)));
      const judge = async (set) => {
        if (set.includes(couple[0]) !== set.includes(couple[1])) return 'unresolved';
        return holds(set, cause) ? 'fail' : 'pass';
      };
      expect(await minimalFailingSet({ ...search, test: judge })).toEqual(cause.toSorted((a, b) => a - b));
    }),
    { seed: 13, numRuns: 300 },
  );
});

test('one cause among 200 takes at most 10 trials, and a cheap one tries nothing that is not cheap', async () => {
  for (const cause of upTo(200)) {
    const asked = new Map();
    const judge = async (set) => {
      asked.set(set.join(), set);
      return set.includes(cause) ? 'fail' : 'pass';
    };
    expect(await minimalFailingSet({ items: upTo(200), cheap: 4, width: 1, test: judge })).toEqual([cause]);
    expect(asked.size).toBeLessThanOrEqual(10);
    if (cause < 4) expect(Math.max(...[...asked.values()].flat())).toBeLessThan(4);
  }
});

test('a boundary is found past releases that cannot be judged', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 40 }),
      fc.uniqueArray(fc.integer({ min: 1, max: 39 }), { maxLength: 5 }),
      async (first, broken) => {
        const judge = async (point) =>
          broken.includes(point) ? 'unresolved' : point >= first ? 'fail' : 'pass';
        const usable = upTo(41).filter((point) => !broken.includes(point));
        expect(await findBoundary(0, 40, judge)).toEqual({
          passing: usable.findLast((point) => point < first),
          failing: usable.find((point) => point >= first),
        });
      },
    ),
    { seed: 14, numRuns: 300 },
  );
});

test('releases are walked in either direction', () => {
  const releases = ['1.2.0', '1.9.0', '1.10.0', '2.0.0'];
  expect(releasesFromTo(releases, '1.2.0', '2.0.0')).toEqual(releases);
  expect(releasesFromTo(releases, '1.11.0', '1.2.0')).toEqual(['1.11.0', '1.10.0', '1.9.0', '1.2.0']);
});

test("other runtimes start in the reporter's own line, and leave out Node's odd ones", () => {
  const releases = ['16.20.2', '17.9.1', '18.12.1', '18.20.8', '19.9.0', '20.20.2', '24.1.0', '25.0.0'];
  expect(neighbourReleases('node', releases, '18.12.1')).toEqual(['18.20.8', '20.20.2', '16.20.2', '24.1.0']);
  expect(neighbourReleases('python', ['3.11.9', '3.12.4', '3.13.1'], '3.12.4')).toEqual(['3.13.1', '3.11.9']);
});
