import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inputState } from '../../../src/runs/input-state.js';
import { commitAll, git, makeRepo, scratch, writeFiles } from '../../support/twin.js';

test('a worktree has a new state after each change that a verdict could see, and only then', async () => {
  const folder = await makeRepo({ 'a.js': '1', 'b.js': '1', '.gitignore': 'out' });
  const state = () => inputState({ fix: { kind: 'worktree', folder } });
  const first = await state();
  writeFiles(folder, { out: 'ignored' });
  expect(await state()).toBe(first);

  const states = [first];
  for (const change of [
    () => writeFiles(folder, { 'a.js': '2' }),
    () => writeFiles(folder, { 'a.js': '3' }),
    () => writeFiles(folder, { 'new/c.js': '1' }),
    () => writeFiles(folder, { 'new/c.js': '2' }),
    () => rmSync(join(folder, 'b.js')),
    () => commitAll(folder),
  ]) {
    await change();
    states.push(await state());
  }
  expect(new Set(states).size).toBe(states.length);
});

test('a branch has a new state once it has moved, and a hash never has', async () => {
  const cwd = await makeRepo({ 'a.js': '1' });
  const hash = await git(cwd, 'rev-parse', 'HEAD');
  const states = () =>
    Promise.all(['main', hash].map((ref) => inputState({ cwd, fix: { kind: 'ref', ref } })));
  const before = await states();
  expect(await states()).toEqual(before);
  await commitAll(cwd);
  expect((await states()).map((state, index) => state === before[index])).toEqual([false, true]);
});

test('what cannot be told is never the same twice', async () => {
  const repo = writeFiles(await makeRepo({ '.gitignore': 'vendor' }), { 'vendor/lib/index.js': '1' });
  for (const inputs of [
    { cwd: repo, repo: 'https://example.com/a.git', ref: 'main' },
    { fix: { kind: 'package', name: 'lib', path: scratch() } },
    { fix: { kind: 'package', name: 'lib', path: join(repo, 'vendor/lib') } },
  ])
    expect(await inputState(inputs)).not.toBe(await inputState(inputs));
});
