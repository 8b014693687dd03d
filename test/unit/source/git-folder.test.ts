import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { writeEmbedded } from '../../../src/source/edit-tree.js';
import { gitChangesUpload, gitFolderUpload } from '../../../src/source/git-folder.js';
import { ObjectStore } from '../../../src/source/object-store.js';
import { commitFrom, withLinkedTree } from '../../../src/source/snapshot.js';
import { differenceBetween, treeUpload } from '../../../src/source/transfer.js';
import { uncommittedIn } from '../../../src/source/uncommitted.js';
import { guestPaths } from '../../../src/support/guest-paths.js';
import { commitAll, git, makeRepo, scratch, writeFiles } from '../../support/twin.js';

const embedded = (files) => Object.entries(files).map(([path, content]) => ({ path, content }));

async function sourceOf(cwd) {
  const context = { store: await ObjectStore.create(scratch()), options: { cwd } };
  const at = (ref) => commitFrom(context, ref, [{ kind: 'clone', folder: cwd }], null);
  return { context, at };
}

async function checkOut(anchor, snapshot, { captured = anchor, capsule = {}, isReusable = true } = {}) {
  const folder = scratch();
  const local = (path) => relative(guestPaths.repo, path);
  const uncommitted = await uncommittedIn(snapshot.tree, captured, capsule);
  for (const { remove = [], archive, files = [] } of [
    await gitFolderUpload(anchor, false),
    treeUpload(anchor.tree, false),
    await differenceBetween(anchor.tree, snapshot.tree, false).upload(),
    await gitChangesUpload(anchor, snapshot, uncommitted, isReusable),
  ]) {
    for (const path of remove) rmSync(join(folder, local(path)), { recursive: true });
    if (archive) await pipeline(Readable.from(archive.tar), extract({ cwd: folder }));
    writeFiles(folder, Object.fromEntries(files.map(({ path, content }) => [local(path), content])));
  }
  await git(folder, 'fsck', '--full');
  return folder;
}

test.each([true, false])('another commit is HEAD, with no history (reusable: %s)', async (isReusable) => {
  const cwd = await makeRepo({ a: 'old', gone: 'old' });
  rmSync(join(writeFiles(cwd, { a: 'new', 'dir/b': 'new' }), 'gone'));
  const commit = await commitAll(cwd, 'Café');
  const { at } = await sourceOf(cwd);
  const folder = await checkOut(await at('HEAD~'), await at(commit), { isReusable });
  expect(await git(folder, 'log', '--format=%H %s')).toBe(`${commit} Café`);
  expect(await git(folder, 'status', '--short')).toBe('');
});

test("any tree is committed under its commit's message, but for the reporter's work", async () => {
  const { context, at } = await sourceOf(await makeRepo({ edited: '1', fixed: '1', same: '1' }));
  const anchor = await at('HEAD');
  const theirs = embedded({ edited: '2', added: '2', included: '2' });
  const captured = await withLinkedTree(context, anchor, await writeEmbedded(anchor.linked, theirs));
  const tree = await writeEmbedded(captured.tree, embedded({ fixed: '3', brought: '3', added: '3' }));
  const capsule = { files: embedded({ included: '2' }) };
  for (const snapshot of [captured, { ...captured, tree }]) {
    const folder = await checkOut(anchor, snapshot, { captured, capsule });
    expect(await git(folder, 'status', '--short')).toBe('A  added\n M edited\n?? included');
    expect(await git(folder, 'log', '--format=%s')).toBe('Start');
    expect((await git(folder, 'rev-parse', 'HEAD')) === anchor.commit).toBe(snapshot === captured);
  }
});

test('a submodule stays a link', async () => {
  const cwd = await makeRepo({ a: '1' });
  await git(cwd, 'clone', '-q', await makeRepo({ inner: '1' }), 'sub');
  const anchor = await (await sourceOf(cwd)).at(await commitAll(cwd));
  expect(anchor.tree.paths).toEqual(['a', 'sub/inner']);
  const tree = await writeEmbedded(anchor.tree, embedded({ subtle: '2', 'sub/inner': '2' }));
  expect(await git(await checkOut(anchor, { ...anchor, tree }), 'ls-files')).toBe('a\nsub\nsubtle');
});
