import { writeFile } from 'node:fs/promises';
import type { EmbeddedFile } from '../capsule/schema.js';
import { isInstallFile } from '../ecosystems/files.js';
import { type GitOptions, unlessGitRefuses } from './git.js';
import type { ObjectStore } from './object-store.js';
import { Tree } from './tree.js';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

type IndexGit = (args: string[], input?: GitOptions['input']) => Promise<string>;

/** The tree that results from running git commands on an index of `tree`. No work tree is involved. */
export async function editTree(tree: Tree, edit: (git: IndexGit) => Promise<unknown>): Promise<Tree> {
  const git = await indexOf(tree);
  await edit(git);
  return Tree.open(tree.store, await git(['write-tree']));
}

/** Throws git's own error when the patch does not apply. */
export async function applyPatch(
  tree: Tree,
  patch: string | Uint8Array,
  options: string[] = [],
): Promise<Tree> {
  const apply = (to: Tree, only: string[] = []): Promise<Tree> => {
    const includes = only.map((path) => `--include=${path.replace(/[*?[\\]/g, '\\$&')}`);
    const args = ['apply', '--cached', '--whitespace=nowarn', ...options, ...includes, '-'];
    return editTree(to, (git) => git(args, patch));
  };
  const patched = await apply(tree);
  await markDisguised(tree, patched, apply);
  return patched;
}

/**
 * A patch can copy or rename private source to a manifest's name without knowing its text. Such a manifest
 * is one that the patch cannot make from the manifests alone.
 */
async function markDisguised(
  tree: Tree,
  patched: Tree,
  apply: (to: Tree, only: string[]) => Promise<Tree>,
): Promise<void> {
  const written = tree.pathsChangedIn(patched).filter((path) => patched.has(path) && isInstallFile(path));
  if (written.length === 0) return;
  const { disguisedBlobs } = tree.store;
  const genuine = [...tree.entries].flatMap(([path, { id }]) =>
    isInstallFile(path) && !disguisedBlobs.has(id) ? path : [],
  );
  const remade = await unlessGitRefuses(apply(await keepOnly(tree, genuine), written));
  for (const path of written) {
    const id = patched.entries.get(path)?.id;
    if (id && id !== remade?.entries.get(path)?.id) disguisedBlobs.add(id);
  }
}

export async function holdsPatch(tree: Tree, patch: string | Uint8Array): Promise<void> {
  const git = await indexOf(tree);
  await git(['apply', '--cached', '--check', '--reverse', '--whitespace=nowarn', '-'], patch);
}

export async function writeEmbedded(tree: Tree, files: EmbeddedFile[]): Promise<Tree> {
  if (files.length === 0) return tree;
  const ids = await storeContents(tree.store, files);
  const lines = files.map((file, at) => `${file.executable ? 100755 : 100644} ${ids[at]}\t${file.path}\0`);
  return editTree(tree, (git) => git(['update-index', '-z', '--index-info'], lines.join('')));
}

/** The tree with these paths as they are in `source`, or without them where it has none. */
export async function copyPaths(tree: Tree, source: Tree, paths: readonly string[]): Promise<Tree> {
  if (paths.length === 0) return tree;
  const lines = paths.map((path) => {
    const { mode, id } = source.entries.get(path) ?? { mode: '0', id: '0'.repeat(tree.id.length) };
    return `${mode} ${id}\t${path}\0`;
  });
  return editTree(tree, (git) => git(['update-index', '-z', '--index-info'], lines.join('')));
}

export async function keepOnly(tree: Tree, paths: readonly string[]): Promise<Tree> {
  const lines = paths.flatMap((path) => {
    const entry = tree.entries.get(path);
    return entry ? [`${entry.mode} ${entry.id}\t${path}\0`] : [];
  });
  const empty = await Tree.open(tree.store, EMPTY_TREE);
  return editTree(empty, (git) => git(['update-index', '-z', '--index-info'], lines.join('')));
}

/** A commit for a tree that has none. The same tree always gets the same commit. */
export function commitTree(tree: Tree): Promise<string> {
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'twin'],
      [`GIT_${role}_EMAIL`, 'twin@localhost'],
      [`GIT_${role}_DATE`, '2020-01-01T00:00:00Z'],
    ]),
  );
  return tree.store.text(['commit-tree', '-m', 'Reproduction', tree.id], { env });
}

async function indexOf({ store, id }: Tree): Promise<IndexGit> {
  const env = { GIT_INDEX_FILE: store.scratchPath() };
  const git: IndexGit = (args, input) => store.text(args, { env, input });
  if (id !== EMPTY_TREE) await git(['read-tree', id]);
  return git;
}

async function storeContents(store: ObjectStore, files: EmbeddedFile[]): Promise<string[]> {
  const paths: string[] = [];
  for (const file of files) {
    const path = store.scratchPath();
    await writeFile(path, file.content, file.encoding);
    paths.push(path);
  }
  const input = `${paths.join('\n')}\n`;
  return (await store.text(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split('\n');
}
