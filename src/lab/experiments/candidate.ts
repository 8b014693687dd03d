import type { Capsule } from '../../capsule/schema.js';
import type { Fix } from '../../runs/options.js';
import type { Place } from '../../source/locate.js';
import { applySavedPatch, type PatchText, readPatch } from '../../source/patch.js';
import { commitAt, commitFrom, type Snapshot, withLinkedTree, workTreeAt } from '../../source/snapshot.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { identifyLibrary, type Library } from '../library/identify.js';

/** A fix that has been read and found well-formed. */
export type Candidate =
  | { kind: 'patch'; patch: PatchText }
  | { kind: 'tree'; snapshot: Snapshot }
  | { kind: 'package'; library: Library };

export const APPLY_FIX = { id: 'apply-fix', title: 'apply candidate fix' };

export async function readCandidate(lab: Lab, capsule: Capsule, fix: Fix): Promise<Candidate> {
  switch (fix.kind) {
    case 'patch':
      return { kind: 'patch', patch: readPatch(fix.patch) };
    case 'worktree':
      return { kind: 'tree', snapshot: await workTreeAt(lab, fix.folder) };
    case 'ref':
      return { kind: 'tree', snapshot: await fixCommit(lab, capsule, fix) };
    case 'package':
      return { kind: 'package', library: await identifyLibrary(lab, capsule, fix) };
  }
}

/** Where a fix comes from may also hold the commit that it was made on. */
export function placesOf(candidate: Candidate): Place[] {
  const { clone, url } = candidate.kind === 'tree' ? candidate.snapshot.parent : { clone: null, url: null };
  if (clone) return [{ kind: 'clone', folder: clone.root }];
  return url ? [{ kind: 'remote', url }] : [];
}

export function withPatch(lab: Lab, start: Snapshot, patch: PatchText): Promise<Snapshot> {
  const failure = new LabFailure(
    'patch-does-not-apply',
    "the patch does not apply on top of the reporter's tree; git's error is shown with the step. If it was made on another commit, name that one as the base.",
  );
  const noteFolder = (folder: string): unknown =>
    lab.journal.note(`The patch's paths do not start at the root, so it was applied in ${folder}.`);
  const apply = async (): Promise<Snapshot> => {
    const movesSubmodule = /^[+-]Subproject commit /m.test(patch);
    const patched = movesSubmodule
      ? await withLinkedTree(lab, start, await applySavedPatch(start.linked, patch, noteFolder))
      : { ...start, tree: await applySavedPatch(start.tree, patch, noteFolder) };
    return { ...patched, anonymous: false };
  };
  return lab.journal.hostStep(APPLY_FIX, apply, failure);
}

function fixCommit(
  lab: Lab,
  capsule: Capsule,
  { ref, repo }: { ref: string; repo?: string },
): Promise<Snapshot> {
  if (repo === undefined) return commitAt(lab, capsule, ref);
  // A fork may be closed to us while the project holds a copy of its commit, as of a pull request's.
  const locations = new Set([repo, lab.options.repo ?? repo]);
  const places = [...locations].map((location): Place => ({ kind: 'repo', location }));
  return commitFrom(lab, ref, places, null);
}
