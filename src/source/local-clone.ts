import { copyFile, realpath, stat, utimes, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { hasErrorCode } from '../support/errors.js';
import { askGit, runGit, userGitEnv } from './git.js';
import type { ObjectStore } from './object-store.js';
import { Tree } from './tree.js';

/** A repository on the host. It is the user's own, so git runs there with their settings. */
export interface Clone {
  /** The top of its work tree, or the repository itself when it is bare. */
  root: string;
  objects: string;
  index: string;
}

export async function findClone(folder: string): Promise<Clone | null> {
  const cwd = await realpath(folder).catch(() => null);
  if (cwd === null || !(await stat(cwd)).isDirectory()) return null;
  const args = ['rev-parse', '--git-path', 'objects', '--git-path', 'index', '--show-cdup'];
  const [objects, index, up = ''] = (await askGit(args, { cwd }))?.split('\n') ?? [];
  if (!objects || !index) return null;
  return { root: resolve(cwd, up), objects: resolve(cwd, objects), index: resolve(cwd, index) };
}

/** The commit that a name or hash stands for, if the clone holds it. */
export async function resolveIn(clone: Clone, ref: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  const env = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
  return (await askGit(args, { cwd: clone.root, env }))?.trim() ?? null;
}

/** How many commits each side has that the other lacks, or null when the clone cannot tell. */
export async function distanceIn(clone: Clone, from: string, to: string): Promise<[number, number] | null> {
  const git = (await import('simple-git')).simpleGit(clone.root);
  try {
    if ((await git.raw('merge-base', from, to)).trim() === '') return null;
    const [behind, ahead] = (await git.raw('rev-list', '--left-right', '--count', `${from}...${to}`)).split(
      '\t',
    );
    return [Number(behind), Number(ahead)];
  } catch {
    return null;
  }
}

/** A folder that is no clone, less what its `.gitignore` files and the `ignored` patterns name. */
export async function readPlainFolder(store: ObjectStore, folder: string, ignored: string[]): Promise<Tree> {
  const excludes = store.scratchPath();
  await writeFile(excludes, ignored.join('\n'));
  const options = { cwd: folder, env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: store.scratchPath() } };
  await store.bytes(['-c', `core.excludesFile=${excludes}`, 'add', '--all'], options);
  return Tree.open(store, await store.text(['write-tree'], options));
}

/** The work tree as it stands. The clone's index is copied and new objects go to the store. */
export async function readWorkTree(store: ObjectStore, clone: Clone): Promise<Tree> {
  await store.borrow(clone.objects);
  const index = store.scratchPath();
  try {
    const { atime, mtimeMs } = await stat(clone.index);
    await copyFile(clone.index, index);
    // git trusts a file's recorded state only if it is older than the index, so the copy may not be newer.
    await utimes(index, atime, Math.floor(mtimeMs / 1000));
  } catch (error) {
    if (!hasErrorCode(error, 'ENOENT')) throw error;
  }
  const env = { ...userGitEnv(), GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: store.objects };
  const settings = ['core.splitIndex', 'core.fsmonitor', 'core.safecrlf'].flatMap((key) => [
    '-c',
    `${key}=false`,
  ]);
  const git = (...args: string[]): Promise<Buffer> =>
    runGit([...settings, ...args], { cwd: clone.root, env });
  await git('add', '--all');
  return Tree.open(store, (await git('write-tree')).toString().trim());
}
