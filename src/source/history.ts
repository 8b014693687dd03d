import { askGit } from './git.js';
import { type Clone, resolveIn } from './local-clone.js';

const USUAL_DEFAULTS = ['main', 'master', 'trunk'];

/** Where `commit` left the default branch. Null where the clone knows no such branch. */
export async function branchPointOf(clone: Clone, commit: string): Promise<string | null> {
  const format = '--format=%(refname) %(symref)';
  const listing = await askGit(['for-each-ref', format, 'refs/heads', 'refs/remotes'], { cwd: clone.root });
  const refs = (listing ?? '').split('\n').map((line) => line.split(' '));
  const branchOf = (ref = ''): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '');
  const declared = refs
    .filter(([name, target]) => name?.endsWith('/HEAD') && target)
    .map(([, target]) => branchOf(target));
  const name = [...declared, ...USUAL_DEFAULTS].find((each) => refs.some(([ref]) => branchOf(ref) === each));
  // The local branch and its remote copies may each be ahead. git then gives the latest point.
  const tips = refs.flatMap(([ref = '']) => (branchOf(ref) === name ? ref : []));
  return tips.length > 0 ? mergeBaseOf(clone, commit, ...tips) : null;
}

export async function mergeBaseOf({ root }: Clone, ...commits: string[]): Promise<string | null> {
  return (await askGit(['merge-base', '--end-of-options', ...commits], { cwd: root }))?.trim() ?? null;
}

export function parentOf(clone: Clone, commit: string, which = 1): Promise<string | null> {
  return resolveIn(clone, `${commit}^${which}`);
}

/** The way from one commit to another along first parents: back to where their lines part, and then forward. */
export async function lineBetween(clone: Clone, from: string, to: string): Promise<string[]> {
  const [back, forward] = await Promise.all([ownCommits(clone, from, to), ownCommits(clone, to, from)]);
  return [...new Set([from, ...back, ...forward.reverse(), to])];
}

/** Newest first, the first parents of `tip` that `other` lacks, and the one that they start from. */
async function ownCommits(clone: Clone, tip: string, other: string): Promise<string[]> {
  const listing = await askGit(['rev-list', '--first-parent', `${other}..${tip}`], { cwd: clone.root });
  const commits = listing?.split('\n').filter(Boolean) ?? [];
  const oldest = commits.at(-1);
  const start = oldest && (await parentOf(clone, oldest));
  return start ? [...commits, start] : commits;
}

export async function subjectOf({ root }: Clone, commit: string): Promise<string> {
  return (
    (await askGit(['log', '-1', '--no-show-signature', '--format=%s', commit], { cwd: root }))?.trim() ?? ''
  );
}
