import { existsSync } from 'node:fs';
import { copyFile, lstat, realpath, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { hasErrorCode } from '../support/errors.js';
import { EMPTY_TREE } from './edit-tree.js';
import { askGit, GitError, runGit, userGitEnv } from './git.js';
import type { ObjectStore } from './object-store.js';
import { SUBMODULE_MODE, Tree } from './tree.js';

const SETTINGS_OFF = [
  'core.splitIndex',
  'core.fsmonitor',
  'core.safecrlf',
  'core.ignoreStat',
  'core.sparseCheckout',
  'index.sparse',
];

const clones = new LRUCache<string, Clone>({ max: 100 });

type WorkTreeGit = (args: string[], input?: string) => Promise<string>;

/** A repository on the host. It is the user's own, so git runs there with their settings. */
export interface Clone {
  /** The top of its work tree, or the repository itself when it is bare. */
  root: string;
  objects: string;
  index: string;
}

/** The top of the clone that holds the folder, else the folder. */
export function rootOf(cwd: string): string {
  for (let folder = resolve(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return resolve(cwd);
  }
}

export async function findClone(folder: string): Promise<Clone | null> {
  const cwd = await realpath(folder).catch(() => null);
  if (cwd === null || !(await stat(cwd)).isDirectory()) return null;
  // One verdict asks several times. The answer holds for as long as the same `.git` is the nearest.
  const nearest = await stat(join(rootOf(cwd), '.git')).catch(() => null);
  const key = nearest && [cwd, nearest.ino, nearest.birthtimeMs, nearest.isFile() && nearest.mtimeMs].join();
  const known = key && clones.get(key);
  if (known) return known;
  const args = ['rev-parse', '--git-path', 'objects', '--git-path', 'index', '--show-cdup'];
  const [objects, index, up = ''] = (await askGit(args, { cwd }))?.split('\n') ?? [];
  if (!objects || !index) return null;
  const clone = { root: resolve(cwd, up), objects: resolve(cwd, objects), index: resolve(cwd, index) };
  if (key && clone.root === rootOf(cwd)) clones.set(key, clone);
  return clone;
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
  const settings = SETTINGS_OFF.flatMap((key) => ['-c', `${key}=false`]);
  const git: WorkTreeGit = async (args, input) =>
    (await runGit([...settings, ...args], { cwd: clone.root, env, input })).toString();
  await unmarkFiles(git, clone);
  await addAll(git, clone);
  return Tree.open(store, (await git(['write-tree'])).trim());
}

/** The files that `git ls-files -v -z` shows as `skip-worktree` or `assume-unchanged`: git never looks at them. */
export function markedFiles(listing: string): string[] {
  return listing.split('\0').flatMap((entry) => (/^[Ssh] /.test(entry) ? entry.slice(2) : []));
}

/** A file that a sparse checkout leaves out keeps its mark, since nobody deleted it. */
async function unmarkFiles(git: WorkTreeGit, { root }: Clone): Promise<void> {
  const marked = markedFiles(await git(['ls-files', '-v', '-z']));
  if (marked.length === 0) return;
  const isSparse = (await askGit(['config', '--bool', 'core.sparseCheckout'], { cwd: root })) === 'true\n';
  const present = await Promise.all(marked.map((path) => lstat(join(root, path)).catch(() => null)));
  const input = marked.flatMap((path, at) => (present[at] || !isSparse ? `${path}\0` : [])).join('');
  for (const option of ['--no-skip-worktree', '--no-assume-unchanged'])
    await git(['update-index', option, '-z', '--stdin'], input);
}

/** git refuses a nested repository with no commit. It gets a link like any other, which its files then fill. */
async function addAll(git: WorkTreeGit, { root }: Clone): Promise<void> {
  try {
    await git(['add', '--all']);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const untracked = (await git(['ls-files', '--others', '--exclude-standard', '-z'])).split('\0');
    const unborn: string[] = [];
    for (const folder of untracked.filter((path) => path.endsWith('/'))) {
      const nested = await findClone(join(root, folder));
      if (nested && (await resolveIn(nested, 'HEAD')) === null) unborn.push(folder.slice(0, -1));
    }
    if (unborn.length === 0) throw error;
    await git(['add', '--all', '--', '.', ...unborn.map((path) => `:(exclude,literal)${path}`)]);
    const links = unborn.map((path) => `${SUBMODULE_MODE} ${EMPTY_TREE}\t${path}\0`);
    await git(['update-index', '-z', '--index-info'], links.join(''));
  }
}
