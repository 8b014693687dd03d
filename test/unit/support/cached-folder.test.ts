import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { execaNode } from 'execa';
import { beforeEach, expect, test, vi } from 'vitest';
import { cachedFolder } from '../../../src/support/cached-folder.js';
import { cachePath } from '../../../src/support/home.js';
import { whilePruning } from '../../../src/support/prune-lock.js';
import { checkout, scratch, writeFiles } from '../../support/twin.js';

beforeEach(() => {
  vi.stubEnv('TWIN_HOME', scratch());
});

const writeOne = async (folder) => writeFileSync(join(folder, 'whole'), '');

test('builds once for callers that come together', async () => {
  const slowly = vi.fn((folder) => sleep(200).then(() => writeOne(folder)));
  const results = await Promise.all([1, 2, 3].map(() => cachedFolder('a', slowly)));
  expect(slowly).toHaveBeenCalledTimes(1);
  expect(results.map(({ cached }) => cached).sort()).toEqual([false, true, true]);
});

test('makes everything readable by all, and marks each use', async () => {
  const { path } = await cachedFolder('a', async (folder) => {
    mkdirSync(join(folder, 'bin'), { mode: 0o700 });
    writeFileSync(join(folder, 'bin/tool'), '', { mode: 0o700 });
    writeFileSync(join(folder, 'data'), '', { mode: 0o600 });
  });
  const modes = ['', 'bin', 'bin/tool', 'data'].map((name) => statSync(join(path, name)).mode & 0o777);
  expect(modes).toEqual([0o755, 0o755, 0o755, 0o644]);
  utimesSync(path, 1, 1);
  await cachedFolder('a', writeOne);
  expect(statSync(path).mtimeMs).toBeGreaterThan(1000);
});

test.each([
  ['a file is cut short', (path) => truncateSync(join(path, 'bin/tool'), 2)],
  ['a folder is gone', (path) => rmSync(join(path, 'bin'), { recursive: true })],
  ['its list of sizes is cut short', (path) => truncateSync(join(path, '.twin-sizes.json'), 2)],
])('builds again when %s', async (_what, damage) => {
  const fill = async (folder) => void writeFiles(folder, { 'bin/tool': 'whole' });
  damage((await cachedFolder('a', fill)).path);
  const { path, cached } = await cachedFolder('a', fill);
  expect([cached, readFileSync(join(path, 'bin/tool'), 'utf8')]).toEqual([false, 'whole']);
  expect((await cachedFolder('a', fill)).cached).toBe(true);
});

test('does not hand out a folder that a prune under way is about to remove', async () => {
  const { path } = await cachedFolder('a', writeOne);
  utimesSync(path, 1, 1);
  let found: ReturnType<typeof cachedFolder> | undefined;
  await whilePruning(async () => {
    found = cachedFolder('a', writeOne);
    await vi.waitUntil(() => statSync(path).mtimeMs > 1000, { timeout: 30_000 });
    rmSync(path, { recursive: true });
  });
  expect(await found).toEqual({ path, cached: false });
  expect(existsSync(join(path, 'whole'))).toBe(true);
});

test('keeps nothing of a build that fails', async () => {
  const failing = (folder) => writeOne(folder).then(() => Promise.reject(new Error('no')));
  await expect(cachedFolder('a', failing)).rejects.toThrow('no');
  expect((await cachedFolder('a', writeOne)).cached).toBe(false);
});

test('keeps nothing of a build that is killed', async () => {
  const outfile = join(scratch(), 'builder.cjs');
  const contents = `require('./src/support/cached-folder.ts').cachedFolder('a', (folder) => {
    require('node:fs').writeFileSync(folder + '/half', '');
    console.log('building');
    return new Promise((resolve) => setTimeout(resolve, 60000));
  });`;
  await build({ stdin: { contents, resolveDir: checkout }, bundle: true, platform: 'node', outfile });
  const builder = execaNode(outfile, { reject: false });
  await once(builder.stdout, 'data');
  builder.kill('SIGKILL');
  await builder;
  expect(existsSync(cachePath('supplies', 'a'))).toBe(false);

  // Ages the dead builder's lock, in place of waiting for it.
  utimesSync(cachePath('building', 'a.lock'), 1, 1);
  expect(readdirSync((await cachedFolder('a', writeOne)).path)).toEqual(['.twin-sizes.json', 'whole']);
  expect(readdirSync(cachePath('building', 'a'))).toEqual([]);
});
