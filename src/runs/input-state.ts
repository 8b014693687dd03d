import { randomUUID } from 'node:crypto';
import { lstat, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { askGit } from '../source/git.js';
import { markedFiles } from '../source/local-clone.js';
import { keyOf } from '../support/hash.js';
import type { Fix } from './options.js';

const GIT_TIMEOUT_MS = 10_000;

export interface RunInputs {
  cwd?: string;
  repo?: string;
  ref?: string;
  base?: string;
  since?: string;
  fix?: Fix;
}

/**
 * Changes whenever something that the options only name has changed: a worktree, a package, a branch.
 * Two runs with the same options and state give the same verdict. What cannot be told is never the same.
 */
export async function inputState({ cwd, repo, ref, base, since, fix }: RunInputs): Promise<string> {
  const refs = [ref, base, since, fix?.kind === 'ref' ? fix.ref : undefined].filter(
    (name) => name !== undefined,
  );
  const path = fix?.kind === 'worktree' ? fix.folder : fix?.kind === 'package' ? fix.path : undefined;
  const states = await Promise.all([
    ...refs.map((name) => refState(name, cwd && resolve(cwd, repo ?? '.'))),
    path === undefined ? '' : pathState(path),
    cwd === undefined ? '' : fileState(join(cwd, 'twin.json')),
  ]);
  return states.includes(null) ? randomUUID() : keyOf(states);
}

/** The commit and every changed or new file of the clone around `folder`, or null outside one. */
export async function worktreeState(folder: string): Promise<string | null> {
  const root = await git(folder, 'rev-parse', '--show-toplevel');
  if (root === null) return null;
  const [head, listing, status] = await Promise.all([
    git(root, 'rev-parse', '--verify', '--quiet', 'HEAD'),
    git(root, 'ls-files', '-v', '-z'),
    git(
      root,
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=all',
      '--ignore-submodules=none',
    ),
  ]);
  if (status === null || listing === null) return null;
  const changed = status.split('\0').flatMap((entry) => (entry ? entry.slice(3) : []));
  const paths = [...changed, ...markedFiles(listing)].map((path) => join(root, path));
  const states = await Promise.all(
    paths.map(async (path) => ((await isNestedClone(path)) ? worktreeState(path) : fileState(path))),
  );
  return states.includes(null) ? null : keyOf(head, status, states);
}

async function refState(name: string, clone: string | undefined): Promise<string | null> {
  if (/^[0-9a-f]{12,64}$/.test(name)) return name;
  return clone ? git(clone, 'rev-parse', '--verify', '--quiet', '--end-of-options', name) : null;
}

async function pathState(path: string): Promise<string | null> {
  const found = await stat(path).catch(() => null);
  if (found?.isFile()) return fileState(await realpath(path));
  // git says nothing of the files in a folder that its clone ignores.
  return (await git(path, 'check-ignore', '.')) === null ? worktreeState(path) : null;
}

async function fileState(path: string): Promise<string> {
  const found = await lstat(path, { bigint: true }).catch(() => null);
  return found ? [found.ino, found.size, found.ctimeNs].join() : 'absent';
}

async function isNestedClone(path: string): Promise<boolean> {
  return (
    (await lstat(path).catch(() => null))?.isDirectory() === true &&
    (await fileState(join(path, '.git'))) !== 'absent'
  );
}

async function git(cwd: string, ...args: string[]): Promise<string | null> {
  // Node reports a missing folder as a missing git.
  const settings = ['-C', cwd, '--no-optional-locks', '-c', 'core.fsmonitor=false'];
  return (await askGit([...settings, ...args], { timeoutMs: GIT_TIMEOUT_MS }))?.replace(/\n$/, '') ?? null;
}
