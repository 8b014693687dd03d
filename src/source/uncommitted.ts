import { MAX_CAPSULE_BYTES } from '../capsule/format.js';
import type { Capsule } from '../capsule/schema.js';
import { treeOf } from './locate.js';
import type { Snapshot } from './snapshot.js';
import type { Tree } from './tree.js';

/** The paths that git on a machine shows as the reporter's own work. A fix's other changes are committed. */
export interface Uncommitted {
  changed: string[];
  untracked: string[];
}

/**
 * What the reporter had not committed stays so under a fix. Otherwise any fix would cure a command that
 * checks only the changed files. `captured` is the state that the reporter ran.
 */
export async function uncommittedIn(tree: Tree, captured: Snapshot, capsule: Capsule): Promise<Uncommitted> {
  const committed = await treeOf(tree.store, captured.commit);
  const included = new Set(capsule.files?.map(({ path }) => path));
  const wasUntracked = (path: string): boolean =>
    included.has(path) && !committed.has(path) && !capsule.repo?.changedBinaries?.includes(path);
  const isAsCaptured = (path: string): boolean =>
    tree.entries.get(path)?.id === captured.linked.entries.get(path)?.id;
  const paths = committed.pathsChangedIn(captured.linked);
  return {
    changed: paths.filter((path) => !wasUntracked(path) && tree.has(path) === captured.tree.has(path)),
    untracked: [
      ...paths.filter((path) => wasUntracked(path) && isAsCaptured(path)),
      ...(await copiesOf(capsule, tree, captured.tree)),
    ],
  };
}

/** A work tree often holds the capsule itself, which quotes the failure and is no part of the fix. */
async function copiesOf({ createdAt }: Capsule, tree: Tree, captured: Tree): Promise<string[]> {
  const added = [...tree.entries].flatMap(([path, { bytes }]) =>
    path.endsWith('.json') && !captured.has(path) && bytes <= MAX_CAPSULE_BYTES ? path : [],
  );
  const texts = await Promise.all(added.map((path) => tree.read(path)));
  return added.filter((_, at) => /^\s*\{\s*"twin"/.test(texts[at] ?? '') && texts[at]?.includes(createdAt));
}
