import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { deflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Upload } from '../backends/backend.js';
import { guestPaths } from '../support/guest-paths.js';
import { lazyStream } from '../support/lazy-stream.js';
import { copyPaths } from './edit-tree.js';
import { treeOf } from './locate.js';
import type { Snapshot } from './snapshot.js';
import { SUBMODULE_MODE, type Tree } from './tree.js';
import type { Uncommitted } from './uncommitted.js';

// Keyed by git's content hash.
const commits = new LRUCache<string, Buffer>({ maxSize: 1024 ** 2, sizeCalculation: ({ length }) => length });

interface GitState {
  commit: string;
  /** Takes the place of the commit's own tree. */
  head: Tree;
  index: Tree;
}

/** A `.git` with that one commit: no history, remotes or hooks. */
export async function gitFolderUpload({ commit, linked }: Snapshot, crlf: boolean): Promise<Upload> {
  const parent = await writeGitFolder({ commit, head: linked, index: linked });
  await mkdir(join(parent, '.git/refs'));
  await writeFile(join(parent, '.git/config'), `[core]\nrepositoryformatversion = 0\nautocrlf = ${crlf}\n`);
  return asArchive(parent);
}

/**
 * Makes the `.git` of a checkout of `anchor` describe `snapshot`, as if its commit had been amended to hold
 * all but `uncommitted`. A reusable upload is held in memory, so that it can be sent to many forks.
 */
export async function gitChangesUpload(
  anchor: Snapshot,
  snapshot: Snapshot,
  { changed, untracked }: Uncommitted,
  isReusable: boolean,
): Promise<Upload> {
  const { commit } = snapshot;
  const [whole, committed] = await Promise.all([withLinks(snapshot), treeOf(snapshot.tree.store, commit)]);
  // A new file shows in a diff only once it is staged.
  const unstaged = changed.filter((path) => committed.has(path));
  const [head, index] = await Promise.all([
    copyPaths(whole, committed, [...changed, ...untracked]),
    copyPaths(whole, committed, [...unstaged, ...untracked]),
  ]);
  const parent = await writeGitFolder({ commit, head, index }, anchor.linked);
  return isReusable ? asFiles(parent) : asArchive(parent);
}

/** The snapshot's files with submodules as links. Its `linked` tree knows nothing of later edits. */
async function withLinks({ tree, linked }: Snapshot): Promise<Tree> {
  const links = linked.paths.filter((path) => linked.entries.get(path)?.mode === SUBMODULE_MODE);
  if (links.length === 0) return tree;
  const isOwn = (path: string): boolean => !links.some((link) => `${path}/`.startsWith(`${link}/`));
  return copyPaths(linked, tree, linked.pathsChangedIn(tree).filter(isOwn));
}

/** Returns the folder that holds it. The objects of `known` are left out. */
async function writeGitFolder({ commit, head, index }: GitState, known?: Tree): Promise<string> {
  const { store } = head;
  const parent = store.scratchPath();
  const folder = join(parent, '.git');
  await mkdir(join(folder, 'objects/pack'), { recursive: true });
  const pack = ['-c', 'pack.compression=1', 'pack-objects', '--quiet', '--window=0', '--revs', '--non-empty'];
  const [original] = await Promise.all([
    commits.get(commit) ?? store.bytes(['cat-file', 'commit', commit]),
    store.bytes([...pack, join(folder, 'objects/pack/pack')], {
      input: `${head.id}\n${index.id}\n${known ? `^${known.id}\n` : ''}`,
    }),
    store.bytes(['read-tree', index.id], { env: { GIT_INDEX_FILE: join(folder, 'index') } }),
  ]);
  commits.set(commit, original);
  // The message, author and dates stay, so that a check of those is not cured by any fix at all.
  const id = await writeCommit(folder, original.toString('latin1').replace(/^tree \w+/, `tree ${head.id}`));
  await Promise.all(['HEAD', 'shallow'].map((name) => writeFile(join(folder, name), `${id}\n`)));
  return parent;
}

async function writeCommit(gitFolder: string, text: string): Promise<string> {
  const object = Buffer.from(`commit ${text.length}\0${text}`, 'latin1');
  const id = createHash('sha1').update(object).digest('hex');
  const path = join(gitFolder, 'objects', id.slice(0, 2), id.slice(2));
  await mkdir(dirname(path));
  await writeFile(path, deflateSync(object));
  return id;
}

async function asArchive(parent: string): Promise<Upload> {
  const { create } = await import('tar');
  const tar = lazyStream(() => create({ cwd: parent, portable: true }, ['.git']));
  return { archive: { into: guestPaths.repo, tar } };
}

async function asFiles(parent: string): Promise<Upload> {
  const entries = await readdir(parent, { recursive: true, withFileTypes: true });
  const paths = entries.flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  const files = paths.map(async (path) => ({
    path: `${guestPaths.repo}/${relative(parent, path).replaceAll(sep, '/')}`,
    content: await readFile(path),
  }));
  return { files: await Promise.all(files) };
}
