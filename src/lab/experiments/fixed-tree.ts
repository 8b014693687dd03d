import { isSourceFile } from '../../ecosystems/files.js';
import { loadLanguages } from '../../source/fix/languages.js';
import { carryReporterChanges, hasReporterChanges } from '../../source/reporter-changes.js';
import type { Snapshot } from '../../source/snapshot.js';
import { listSome } from '../../support/list-some.js';
import type { Subject } from '../environment/build.js';
import type { Replacement } from '../environment/recipe.js';
import type { Lab } from '../lab.js';
import { packLibrary } from '../library/pack.js';
import { APPLY_FIX, type Candidate, withPatch } from './candidate.js';

const DECIDES_WHAT_RUNS = /conf|setup|test|spec|rc\.|(^|\/)(\.|scripts?\/)/i;

/** The tree whose runs decide the verdict. */
export interface FixedTree {
  snapshot: Snapshot;
  /** What it is compared with, to see what the fix changed. */
  before: Snapshot;
  replacement?: Replacement;
  /** The files whose part of the reporter's diff the fix does not take. */
  droppedDiff: string[];
}

/** A whole tree leaves out the reporter's diff, which often holds the failing test itself. */
export async function lacksReporterDiff(
  lab: Lab,
  { capsule }: Subject,
  candidate: Candidate,
): Promise<boolean> {
  if (candidate.kind !== 'tree') return false;
  const { snapshot, missing } = await carryReporterChanges(lab, candidate.snapshot, capsule);
  return missing.length > 0 || snapshot.tree.id !== candidate.snapshot.tree.id;
}

export async function applyFix(
  lab: Lab,
  subject: Subject,
  candidate: Candidate,
  withReporterDiff: boolean,
): Promise<FixedTree> {
  const { capsule, anchor, snapshot: before } = subject;
  if (candidate.kind === 'patch')
    return { snapshot: await withPatch(lab, before, candidate.patch), before, droppedDiff: [] };
  if (candidate.kind === 'package')
    return {
      snapshot: before,
      before,
      replacement: await packLibrary(lab, capsule, candidate.library),
      droppedDiff: [],
    };
  if (lab.journal.steps.some(({ id }) => id === APPLY_FIX.id) && !hasReporterChanges(capsule))
    return { snapshot: candidate.snapshot, before, droppedDiff: [] };
  return lab.journal.hostStep(APPLY_FIX, async () => {
    if (!withReporterDiff) return { snapshot: candidate.snapshot, before: anchor, droppedDiff: [] };
    const { snapshot, missing } = await carryReporterChanges(lab, candidate.snapshot, capsule);
    if (missing.length > 0)
      lab.journal.note(`The reporter's diff no longer applies to the fix: ${listSome(missing)}.`);
    else if (snapshot.tree.id !== candidate.snapshot.tree.id)
      lab.journal.note("The failure needs the reporter's diff, so the fix was run with that diff on top.");
    return { snapshot, before, droppedDiff: missing };
  });
}

/** Whether it only edits source files that exist, and that have no say in which tests run. */
export async function isPlainEdit({ before, snapshot }: FixedTree): Promise<boolean> {
  const languages = await loadLanguages();
  return before.tree
    .pathsChangedIn(snapshot.tree)
    .every(
      (path) =>
        before.tree.has(path) &&
        snapshot.tree.has(path) &&
        isSourceFile(path) &&
        !languages.some((language) => language.mayHoldTests?.(path)) &&
        !DECIDES_WHAT_RUNS.test(path),
    );
}
