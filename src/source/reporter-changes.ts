import { diffBytesOf } from '../capsule/diff.js';
import type { Capsule } from '../capsule/schema.js';
import { applyPatch, holdsPatch, writeEmbedded } from './edit-tree.js';
import { GitError, unlessGitRefuses } from './git.js';
import type { SourceContext } from './locate.js';
import { splitByFile } from './patch.js';
import { type Snapshot, withLinkedTree } from './snapshot.js';
import type { Tree } from './tree.js';

// Trying a diff file by file costs three git processes for each.
const MAX_PARTS = 300;

interface Changed {
  snapshot: Snapshot;
  /** The files whose part of the diff is not in the snapshot. */
  missing: string[];
  /** What git said about the whole diff, when it did not apply. */
  gitError: string | null;
}

export function hasReporterChanges(capsule: Capsule): boolean {
  return !capsule.bundle && (diffBytesOf(capsule) !== '' || (capsule.files ?? []).length > 0);
}

/** Puts the reporter's diff and included files on the commit that they were made on. */
export async function withReporterChanges(
  context: SourceContext,
  commit: Snapshot,
  capsule: Capsule,
): Promise<Changed> {
  if (!hasReporterChanges(capsule)) return { snapshot: commit, missing: [], gitError: null };
  const { tree, ...outcome } = await applyDiff(commit.linked, diffBytesOf(capsule), async () => false);
  const linked = await writeEmbedded(tree, capsule.files ?? []);
  return { ...outcome, snapshot: await withLinkedTree(context, commit, linked) };
}

/** Carries them over to a later tree, which may hold some already. Its own version of a file is kept. */
export async function carryReporterChanges(
  context: SourceContext,
  later: Snapshot,
  capsule: Capsule,
): Promise<Changed> {
  if (!hasReporterChanges(capsule)) return { snapshot: later, missing: [], gitError: null };
  const isHeld = async (tree: Tree, diff: string): Promise<boolean> =>
    (await unlessGitRefuses(holdsPatch(tree, Buffer.from(diff, 'latin1')))) !== null;
  const { tree, ...outcome } = await applyDiff(later.linked, diffBytesOf(capsule), isHeld);
  const absent = (capsule.files ?? []).filter((file) => !tree.has(file.path));
  return { ...outcome, snapshot: await withLinkedTree(context, later, await writeEmbedded(tree, absent)) };
}

async function applyDiff(
  start: Tree,
  diff: string,
  isHeld: (tree: Tree, diff: string) => Promise<boolean>,
): Promise<{ tree: Tree; missing: string[]; gitError: string | null }> {
  if (diff === '' || (await isHeld(start, diff))) return { tree: start, missing: [], gitError: null };
  try {
    return { tree: await applyPatch(start, Buffer.from(diff, 'latin1')), missing: [], gitError: null };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const parts = splitByFile(diff);
    const missing = parts.length === 0 ? ['the whole diff'] : parts.slice(MAX_PARTS).map(fileOf);
    let tree = start;
    for (const part of parts.slice(0, MAX_PARTS)) {
      const applied = (await isHeld(tree, part))
        ? tree
        : await unlessGitRefuses(applyPatch(tree, Buffer.from(part, 'latin1')));
      if (applied) tree = applied;
      else missing.push(fileOf(part));
    }
    return { tree, missing, gitError: missing.length > 0 ? error.message : null };
  }
}

export function fileOf(part: string): string {
  const header = Buffer.from(part.slice(0, Math.min(part.indexOf('\n'), 500)), 'latin1').toString();
  return /^diff --git "?a\/(.+?)"? "?b\//.exec(header)?.[1] ?? header;
}

/** The files in which a marker stands where the reporter had a secret. */
export function redactedFilesOf(capsule: Capsule): string[] {
  const embedded = [...(capsule.bundle ?? []), ...(capsule.files ?? [])].filter(({ redacted }) => redacted);
  const parts = capsule.repo?.diffRedacted ? splitByFile(diffBytesOf(capsule)) : [];
  return [
    ...embedded.map(({ path }) => path),
    ...parts.filter((part) => /^\+.*<redacted:/m.test(part)).map(fileOf),
  ];
}
