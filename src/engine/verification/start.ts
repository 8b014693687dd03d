import type { Capsule } from '../../capsule/schema.js';
import type { Attempt } from '../../lab/attempts/attempt.js';
import type { Subject } from '../../lab/environment/build.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { incompleteDiff, pinReference, reporterState } from '../../lab/reporter-state.js';
import type { Verdict } from '../../runs/report.js';
import type { Place } from '../../source/locate.js';
import { carryReporterChanges } from '../../source/reporter-changes.js';
import { capturedCommit, commitAt } from '../../source/snapshot.js';
import { usageError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import { cutShort } from '../verdict.js';
import { checkKinship } from './whole-tree.js';

/** Where the baseline runs, and the fix starts from. */
interface Start {
  subject: Subject;
  /** Explains a baseline that did not fail as recorded. */
  whyNot(verdict: Verdict, attempts: Attempt[]): LabFailure;
}

export async function startAtCapture(lab: Lab, capsule: Capsule, places: Place[]): Promise<Start> {
  const anchor = await lab.journal.sourceStep(() => capturedCommit(lab, capsule, places));
  const { snapshot, isIncomplete } = await reporterState(lab, capsule, anchor);
  return {
    subject: { capsule, snapshot, captured: snapshot, anchor },
    whyNot(verdict, attempts) {
      if (verdict === 'inconclusive') return cutShort(attempts, 'the run without the fix');
      return isIncomplete ? incompleteDiff() : notReproduced(verdict);
    },
  };
}

/** The project has moved on: a later commit, with the reporter's changes carried over. */
export async function startAtBase(lab: Lab, capsule: Capsule, base: string, places: Place[]): Promise<Start> {
  if (capsule.bundle) throw usageError('--base needs a capsule of a repository, and this one holds a bundle');
  const anchor = await lab.journal.sourceStep(() => commitAt(lab, capsule, base, places));
  const { snapshot, missing } = await carryReporterChanges(lab, anchor, capsule);
  const captured = await pinReference(lab, capsule, snapshot);
  await checkKinship(captured, anchor, 'the base');
  if (missing.length > 0) {
    lab.journal.note(`These parts of the reporter's diff do not apply at the base: ${listSome(missing)}.`);
  }
  if (capsule.repo?.diffTruncated) lab.journal.note("The reporter's diff was cut at its size limit.");
  return {
    subject: { capsule, snapshot, captured, anchor },
    whyNot(verdict, attempts) {
      if (verdict === 'inconclusive') return cutShort(attempts, 'the run at the base');
      if (missing.length > 0) return diffLostAtBase();
      return verdict === 'not-reproduced' ? alreadyFixed(anchor.commit) : notReproduced(verdict);
    },
  };
}

function notReproduced(verdict: Verdict): LabFailure {
  const passed = verdict === 'not-reproduced';
  return new LabFailure(
    passed ? 'baseline-passed' : 'baseline-different',
    `the failure did not reproduce without the fix (${passed ? 'it passed' : 'it failed in another way'}), so the fix cannot be verified. See the notes for what twin could not copy, or run twin bisect.`,
  );
}

function alreadyFixed(commit: string): LabFailure {
  return new LabFailure(
    'already-fixed',
    `the command already passes at the base, ${commit.slice(0, 12)}, so there is nothing for this change to fix. Run twin replay to see that the failure shows at the capsule's own commit.`,
  );
}

function diffLostAtBase(): LabFailure {
  return new LabFailure(
    'diff-does-not-apply',
    "the reporter's diff does not apply at the base, and without it the failure did not reproduce. Verify a patch without --base, or ask for a capsule made on the base.",
  );
}
