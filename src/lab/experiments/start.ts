import type { Capsule } from '../../capsule/schema.js';
import { distanceIn } from '../../source/local-clone.js';
import type { Place } from '../../source/locate.js';
import { carryReporterChanges } from '../../source/reporter-changes.js';
import { looksLikeSameProject } from '../../source/same-project.js';
import { capturedCommit, commitAt, type Snapshot } from '../../source/snapshot.js';
import { usageError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import type { Subject } from '../environment/build.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { pinReference, reporterState } from '../reporter-state.js';
import { type Candidate, placesOf } from './candidate.js';

/** Where the baseline runs, and the fix starts from. */
export interface StartingPoint {
  subject: Subject;
  /** Part of the reporter's diff is lost. */
  isIncomplete: boolean;
}

export async function findStart(
  lab: Lab,
  capsule: Capsule,
  candidate: Candidate,
  base: string | undefined,
): Promise<StartingPoint> {
  const places = placesOf(candidate);
  const start = await (base === undefined
    ? atCapture(lab, capsule, places)
    : atBase(lab, capsule, base, places));
  const distance =
    candidate.kind === 'tree' &&
    (await requireSameProject(start.subject.anchor, candidate.snapshot, 'the fix'));
  if (distance && base === undefined) lab.journal.note(distanceNote(distance));
  return start;
}

async function atCapture(lab: Lab, capsule: Capsule, places: Place[]): Promise<StartingPoint> {
  const anchor = await lab.journal.sourceStep(() => capturedCommit(lab, capsule, places));
  const { snapshot, isIncomplete } = await reporterState(lab, capsule, anchor);
  return { subject: { capsule, snapshot, captured: snapshot, anchor }, isIncomplete };
}

/** The project has moved on: a later commit, with the reporter's changes carried over. */
async function atBase(lab: Lab, capsule: Capsule, base: string, places: Place[]): Promise<StartingPoint> {
  if (capsule.bundle) throw usageError('--base needs a capsule of a repository, and this one holds a bundle');
  const anchor = await lab.journal.sourceStep(() => commitAt(lab, capsule, base, places));
  const { snapshot, missing } = await carryReporterChanges(lab, anchor, capsule);
  const captured = await pinReference(lab, capsule, snapshot);
  await requireSameProject(captured, anchor, 'the base');
  if (missing.length > 0)
    lab.journal.note(`These parts of the reporter's diff do not apply at the base: ${listSome(missing)}.`);
  if (capsule.repo?.diffTruncated) lab.journal.note("The reporter's diff was cut at its size limit.");
  return { subject: { capsule, snapshot, captured, anchor }, isIncomplete: missing.length > 0 };
}

/** Returns how many commits `other` is behind and ahead, where that is known. */
async function requireSameProject(
  own: Snapshot,
  other: Snapshot,
  what: string,
): Promise<[number, number] | null> {
  if (own.commit === other.commit) return null;
  const { clone } = other.parent;
  const distance = clone && (await distanceIn(clone, own.commit, other.commit));
  if (distance || (await looksLikeSameProject(own.tree, other.tree))) return distance;
  throw new LabFailure(
    'other-project',
    `${what} is a tree of another project than the capsule's. Name a commit or a clone of the reporter's project.`,
  );
}

function distanceNote([behind, ahead]: [number, number]): string {
  const commits = (count: number): string => `${count} commit${count === 1 ? '' : 's'}`;
  const lag = behind > 0 ? ` and ${commits(behind)} behind` : '';
  return `The fix is ${commits(ahead)} ahead of${lag} the capsule's commit. The verdict covers all of that; name a later commit as the base to judge less.`;
}
