import type { Capsule } from '../capsule/schema.js';
import { hasReporterChanges, withReporterChanges } from '../source/reporter-changes.js';
import { capturedCommit, type Snapshot } from '../source/snapshot.js';
import { hasErrorCode, TwinError } from '../support/errors.js';
import { listSome } from '../support/list-some.js';
import type { Lab } from './lab.js';
import { LabFailure } from './lab-failure.js';

const APPLY_DIFF = { id: 'apply-diff', title: "apply the reporter's changes" };

export interface ReporterState {
  snapshot: Snapshot;
  /** Part of the reporter's changes is lost, so a run that does not fail as recorded says nothing. */
  isIncomplete: boolean;
}

/** The project as the reporter had it. What is missing from their diff is never passed over in silence. */
export async function reporterState(lab: Lab, capsule: Capsule, commit: Snapshot): Promise<ReporterState> {
  const { diffTruncated = false, diffRedacted = false } = capsule.bundle ? {} : (capsule.repo ?? {});
  const elapsed = hasReporterChanges(capsule) ? lab.journal.startStep(APPLY_DIFF.title) : null;
  const { snapshot, missing, gitError } = await withReporterChanges(lab, commit, capsule);
  if (gitError !== null && !diffTruncated && !diffRedacted) {
    lab.journal.recordStep({
      ...APPLY_DIFF,
      ok: false,
      exitCode: 1,
      durationMs: elapsed?.(),
      outputTail: gitError,
    });
    throw new LabFailure(
      'diff-does-not-apply',
      "the reporter's diff does not apply to the capsule's commit. Ask them to capture again.",
    );
  }
  if (elapsed) lab.journal.recordStep({ ...APPLY_DIFF, durationMs: elapsed() });
  if (diffTruncated)
    lab.journal.note("The reporter's diff was cut at its size limit, so later changes are missing.");
  if (diffRedacted)
    lab.journal.note("The reporter's diff was redacted: a placeholder stands where each secret was.");
  if (missing.length > 0)
    lab.journal.note(`These parts of the reporter's diff did not apply: ${listSome(missing)}.`);
  return { snapshot, isIncomplete: diffTruncated || missing.length > 0 };
}

/** The reporter's tree, to release pins against when another commit runs. Without it, `fallback` serves. */
export async function pinReference(lab: Lab, capsule: Capsule, fallback: Snapshot): Promise<Snapshot> {
  try {
    return (await withReporterChanges(lab, await capturedCommit(lab, capsule), capsule)).snapshot;
  } catch (error) {
    if (!(error instanceof TwinError) || hasErrorCode(error, 'usage', 'disk-full')) throw error;
    lab.journal.note(
      "The capsule's own commit is not to be had, so its package versions are pinned as far as they fit.",
    );
    return fallback;
  }
}
