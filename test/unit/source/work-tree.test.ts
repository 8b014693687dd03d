import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { worktreeState } from '../../../src/runs/input-state.js';
import { ObjectStore } from '../../../src/source/object-store.js';
import { workTreeAt } from '../../../src/source/snapshot.js';
import { git, makeRepo, scratch, writeFiles } from '../../support/twin.js';

async function filesIn(repo) {
  const store = await ObjectStore.create(scratch());
  const { tree, notes } = await workTreeAt({ store, options: { cwd: repo } }, '.');
  expect(notes).toEqual([]);
  return Object.fromEntries(await Promise.all(tree.paths.map(async (path) => [path, await tree.read(path)])));
}

test('a folder that becomes a clone of its own is read as one', async () => {
  const folder = join(await makeRepo({ outer: '1', 'inner/own': '2' }), 'inner');
  expect(await filesIn(folder)).toEqual({ outer: '1', 'inner/own': '2' });
  await git(folder, 'init');
  expect(await filesIn(folder)).toEqual({ own: '2' });
});

describe.each(['--skip-worktree', '--assume-unchanged'])('a file marked %s', (mark) => {
  test('is read as it stands, and keeps its mark', async () => {
    const repo = await makeRepo({ 'é dit': 'old', gone: 'old', same: 'old' });
    await git(repo, 'update-index', mark, 'é dit', 'gone', 'same');
    const marks = await git(repo, 'ls-files', '-v');
    rmSync(join(writeFiles(repo, { 'é dit': 'newer' }), 'gone'));
    expect(await filesIn(repo)).toEqual({ 'é dit': 'newer', same: 'old' });
    expect(await git(repo, 'ls-files', '-v')).toBe(marks);
  });

  test('makes another run of a verify once it is edited', async () => {
    const repo = await makeRepo({ a: 'old' });
    await git(repo, 'update-index', mark, 'a');
    const before = await worktreeState(repo);
    expect(await worktreeState(repo)).toBe(before);
    expect(await worktreeState(writeFiles(repo, { a: 'newer' }))).not.toBe(before);
  });
});

test.each(['--sparse-index', '--no-sparse-index'])('a sparse checkout is whole (%s)', async (option) => {
  const repo = await makeRepo({ 'in/a': 'old', 'out/b': 'old', 'out/c': 'old' });
  await git(repo, 'sparse-checkout', 'set', '--cone', option, 'in');
  writeFiles(repo, { 'in/a': 'newer', 'out/b': 'newer', 'out/d': 'new' });
  expect(await filesIn(repo)).toEqual({ 'in/a': 'newer', 'out/b': 'newer', 'out/c': 'old', 'out/d': 'new' });
});

test('a nested repository with no commit gives its files', async () => {
  const repo = await makeRepo({ a: 'old' });
  for (const folder of ['empty', 'new [1]/tool']) await git(repo, 'init', '-q', folder);
  writeFiles(repo, { a: 'newer', 'new [1]/tool/b': 'b', 'new [1]/c': 'c' });
  expect(await filesIn(repo)).toEqual({ a: 'newer', 'new [1]/tool/b': 'b', 'new [1]/c': 'c' });
});
