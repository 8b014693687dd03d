import { resolve } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import { TwinError, usageError } from '../support/errors.js';
import { commitTree, EMPTY_TREE, writeEmbedded } from './edit-tree.js';
import { unlessGitRefuses } from './git.js';
import { findClone, readWorkTree, resolveIn } from './local-clone.js';
import { type Located, locate, type Place, type SourceContext } from './locate.js';
import { fillSubmodules, type Parent } from './submodules.js';
import { Tree } from './tree.js';
import { withoutLogins } from './without-logins.js';

/** A state of the project that can be put on a machine. */
export interface Snapshot {
  /** The commit that it is, or that it was made from. */
  commit: string;
  /** With submodules as links, which is how git's diffs see it. */
  linked: Tree;
  /** With the submodules' files in place. */
  tree: Tree;
  /** Whether all of it was fetched anonymously, and so holds nothing private. */
  anonymous: boolean;
  parent: Parent;
  notes: string[];
}

/** The capsule's commit, or its bundle, without the reporter's changes. */
export async function capturedCommit(
  context: SourceContext,
  capsule: Capsule,
  extra: Place[] = [],
): Promise<Snapshot> {
  if (capsule.bundle) {
    const tree = await writeEmbedded(await Tree.open(context.store, EMPTY_TREE), capsule.bundle);
    return snapshotOf(context, {
      commit: await commitTree(tree),
      tree,
      anonymous: true,
      clone: null,
      url: null,
    });
  }
  if (!capsule.repo?.commit) {
    throw new TwinError(
      'no-source',
      'the capsule names no commit and holds no bundle, so it cannot be replayed',
      {
        hint: 'Ask the reporter to commit and push, or to capture again with --bundle.',
      },
    );
  }
  return commitAt(context, capsule, capsule.repo.commit, extra);
}

/** A commit from `--repo`, else the current clone, else one of `extra`, else the capsule's remote. */
export function commitAt(
  context: SourceContext,
  capsule: Capsule,
  ref: string,
  extra: Place[] = [],
): Promise<Snapshot> {
  const { repo, cwd } = context.options;
  const remote = capsule.repo?.remote;
  const places: Place[] = [];
  if (repo !== undefined) places.push({ kind: 'repo', location: repo });
  if (cwd !== undefined) places.push({ kind: 'clone', folder: cwd });
  places.push(...extra);
  if (remote) places.push({ kind: 'remote', url: remote });
  return commitFrom(context, ref, places, remote ?? null);
}

export async function commitFrom(
  context: SourceContext,
  ref: string,
  places: Place[],
  remote: string | null,
): Promise<Snapshot> {
  const located = await locate(context, ref, places);
  return snapshotOf(context, { ...located, url: located.url ?? remote });
}

/** A clone of the user's as it stands, uncommitted and new unignored files included. */
export async function workTreeAt(context: SourceContext, folder: string): Promise<Snapshot> {
  const { cwd } = context.options;
  if (cwd === undefined) throw usageError('worktree cannot be used here, because host paths are off');
  const clone = await findClone(resolve(cwd, folder));
  if (!clone)
    throw usageError(`--worktree ${folder} is not a git clone`, 'Name the clone that holds the fix.');
  const { store } = context;
  const [whole, head] = await Promise.all([readWorkTree(store, clone), resolveIn(clone, 'HEAD')]);
  const tree = await withoutLogins(
    whole,
    async (path) =>
      (head && (await unlessGitRefuses(store.text(['cat-file', 'blob', `${head}:${path}`])))) ?? undefined,
  );
  const commit = head ?? (await commitTree(tree));
  return snapshotOf(context, { commit, tree, anonymous: false, clone, url: null }, true);
}

/** The snapshot with another linked tree. */
export async function withLinkedTree(
  context: SourceContext,
  snapshot: Snapshot,
  linked: Tree,
): Promise<Snapshot> {
  if (linked.id === snapshot.linked.id) return snapshot;
  const { tree, anonymous, notes } = await fillSubmodules(context, linked, snapshot.parent);
  return { ...snapshot, linked, tree, notes, anonymous: anonymous && snapshot.anonymous };
}

async function snapshotOf(context: SourceContext, located: Located, asItStands = false): Promise<Snapshot> {
  const parent = { clone: located.clone, url: located.url, asItStands };
  const { tree, anonymous, notes } = await fillSubmodules(context, located.tree, parent);
  const { commit, tree: linked } = located;
  return { commit, linked, tree, anonymous: anonymous && located.anonymous, parent, notes };
}
