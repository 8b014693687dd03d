import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCapsule } from '../../../src/capsule/parse.js';
import { readPatch } from '../../../src/source/patch.js';
import { outlineOf } from '../../../src/source/patch-outline.js';
import { failed, recorded } from '../failure/recorded.js';
import * as shops from '../fix/projects.js';
import { factsOf } from '../fix/support.js';
import { damages, settings } from './damage.js';
import { projects } from './projects.js';
import { explained, judge, planAll } from './readers.js';

const check = (...parts) => fc.assert(fc.asyncProperty(...parts), settings);

test.each(Object.entries(projects))(
  'a damaged %s project or capsule gives a plan or an explained error',
  async (_name, { capsule, files }) => {
    expect(await planAll(capsule, files, files)).toContainEqual(
      expect.objectContaining({ toolchains: expect.any(Array) }),
    );
    await check(
      fc.constantFrom(null, ...Object.keys(files)),
      damages,
      fc.boolean(),
      async (path, damage, isFix) => {
        if (path === null) {
          await explained(() => planAll(parseCapsule(damage(JSON.stringify(capsule))), files, files));
        } else {
          const damaged = { ...files, [path]: damage(files[path]) };
          await planAll(capsule, damaged, isFix ? files : damaged);
        }
      },
    );
  },
);

test('damaged output is the same failure as itself, and no failing run is a pass', async () => {
  const outputs = Object.values(recorded).map(({ pipe }) => pipe.output);
  await check(fc.constantFrom(...outputs), damages, async (output, damage) => {
    const run = failed(damage(output));
    expect(judge(run, run)).toBe('same-failure');
    expect(judge(failed(output), run)).toMatch(/-failure$/);
  });
});

test('a damaged fix can be read', async () => {
  const sources = Object.values(shops).flatMap((shop) => Object.keys(shop.files).map((path) => [shop, path]));
  const damaged = fc.asyncProperty(fc.constantFrom(...sources), damages, async ([shop, path], damage) => {
    const { code, checks } = await factsOf(shop, { [path]: damage(shop.files[path]) });
    expect([...code, ...checks].filter((changed) => changed !== path)).toEqual([]);
  });
  await fc.assert(damaged, { ...settings, numRuns: 60 });
});

test("a damaged patch is refused, or its files' lines do not overlap", async () => {
  const patch =
    'diff --git a/é b/c\nrename from é\n--- "a/\\303\\251"\n+++ b/c\n@@ -1,2 +1 @@\n-a\n b\n'.repeat(2);
  await check(damages, async (damage) => {
    const outline = await explained(() => outlineOf(readPatch(damage(patch)).split('\n')));
    const lines = (outline.files ?? []).flatMap(({ line, hunks }) => [
      line,
      ...hunks.flatMap((hunk) => [hunk.line, hunk.ends[0] - 0.5]),
    ]);
    expect(lines).toEqual([...new Set(lines)].sort((one, other) => one - other));
  });
});
