import type { Capsule } from '../capsule/schema.js';
import type { Session } from '../lab/session.js';
import { recordStep, startStep } from '../lab/steps.js';
import { hasReporterChanges, withReporterChanges } from '../source/reporter-changes.js';
import { capturedCommit, type Snapshot } from '../source/snapshot.js';
import { TwinError } from '../support/errors.js';
import { listSome } from '../support/list-some.js';
import { Inconclusive } from './inconclusive.js';

const APPLY_DIFF = { id: 'apply-diff', title: "apply the reporter's changes" };

export interface ReporterState {
  snapshot: Snapshot;
  /** Part of the reporter's changes is lost, so a run that does not fail as recorded says nothing. */
  isIncomplete: boolean;
}

/** The project as the reporter had it. What is missing from their diff is never passed over in silence. */
export async function reporterState(
  session: Session,
  capsule: Capsule,
  commit: Snapshot,
): Promise<ReporterState> {
  const { diffTruncated = false, diffRedacted = false } = capsule.bundle ? {} : (capsule.repo ?? {});
  const elapsed = hasReporterChanges(capsule) ? startStep(session, APPLY_DIFF.title) : null;
  const { snapshot, missing, gitError } = await withReporterChanges(session, commit, capsule);
  if (gitError !== null && !diffTruncated && !diffRedacted) {
    recordStep(session, {
      ...APPLY_DIFF,
      ok: false,
      exitCode: 1,
      durationMs: elapsed?.(),
      outputTail: gitError,
    });
    throw new Inconclusive(
      'diff-does-not-apply',
      "the reporter's diff does not apply to the capsule's commit. Ask them to capture again.",
    );
  }
  if (elapsed) recordStep(session, { ...APPLY_DIFF, durationMs: elapsed() });
  if (diffTruncated)
    session.notes.add("The reporter's diff was cut at its size limit, so later changes are missing.");
  if (diffRedacted)
    session.notes.add("The reporter's diff was redacted: a placeholder stands where each secret was.");
  if (missing.length > 0)
    session.notes.add(`These parts of the reporter's diff did not apply: ${listSome(missing)}.`);
  return { snapshot, isIncomplete: diffTruncated || missing.length > 0 };
}

export function incompleteDiff(): Inconclusive {
  return new Inconclusive(
    'diff-incomplete',
    "the failure did not reproduce, but part of the reporter's diff is missing. Ask them to commit and push their changes, then capture again.",
  );
}

/** The reporter's tree, to release pins against when another commit runs. Without it, `fallback` serves. */
export async function pinReference(
  session: Session,
  capsule: Capsule,
  fallback: Snapshot,
): Promise<Snapshot> {
  try {
    return (await withReporterChanges(session, await capturedCommit(session, capsule), capsule)).snapshot;
  } catch (error) {
    if (!(error instanceof TwinError) || error.code === 'usage') throw error;
    session.notes.add(
      "The capsule's own commit is not to be had, so its package versions are pinned as far as they fit.",
    );
    return fallback;
  }
}
