import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCapsule } from '../../../src/capsule/parse.js';
import { readPatch } from '../../../src/source/patch.js';
import { outlineOf } from '../../../src/source/patch-outline.js';
import { failed, passed, recorded } from '../failure/recorded.js';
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

test('a damaged test file can be audited', async () => {
  const sources = Object.entries({
    'a.test.js':
      "it('adds', async () => {\n  expect(add(1, `2`)).toBe(3); /* why */\n  assert(/a/.test(b));\n});\n",
    'test_a.py': '@pytest.mark.slow\ndef test_add(x):\n    """Why."""\n    assert add(1, 2) == 3  # why\n',
    'a_test.go': 'func TestAdd(t *testing.T) {\n\tif add(1) != 3 {\n\t\tt.Errorf("no")\n\t}\n}\n',
    'src/lib.rs': '#[test]\nfn adds() {\n    assert_eq!(add(1), 3);\n}\n',
    'package.json': '{"scripts":{"test":"tsc && jest --ci"}}',
  });
  await check(fc.constantFrom(...sources), damages, async ([path, before], damage) => {
    const changes = [{ path, before, after: damage(before) }];
    expect(judge(recorded.jest.pipe, passed(''), changes)).toBe('hollow-pass');
  });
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
