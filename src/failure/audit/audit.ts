import { without } from '../collections.js';
import { titleOf, totalCounts } from '../comparison/names.js';
import { fatesOf } from '../comparison/passing.js';
import { reason } from '../comparison/reasons.js';
import { type FileChange, isFromRunner, type Reading, type Reason } from '../reading.js';
import { neutralisedCheck } from './assertions.js';
import { type Edit, editOf } from './edits.js';
import { adoptedWrongValue, droppedInput } from './expectations.js';
import { emptiedFile, hiddenTest, replacedBySibling } from './marks.js';
import { disarmedAssertions, exitOnLoad, forcedExit, forgedReport, type Override } from './overrides.js';
import { changedCommand } from './scripts.js';
import { suppressedDiagnostic } from './suppressions.js';
import { droppedRow } from './tables.js';
import { testFilesOf } from './test-files.js';

const NOT_WRITTEN_BY_HAND =
  /(?:^|\/)(?:node_modules|\.yarn)\/|(?:\.lock|-lock\.(?:json|yaml)|go\.sum|\.pnp\.[\w.]+)$/;
const MAX_FAILURES = 200;

interface FixUnderAudit {
  /** The run without the fix, on the same source that `changes` start from. */
  before: Reading;
  after: Reading;
  argv: string[];
  changes: FileChange[];
}

/** Reads a fix that passed for the ways of passing that its output cannot show. */
export function auditFix({ before, after, argv, changes }: FixUnderAudit): {
  testsChanged: string[];
  reason?: Reason;
} {
  const edits = changes
    .filter(({ path }) => !NOT_WRITTEN_BY_HAND.test(path))
    .map((change) => editOf(change, before, argv));
  const testsChanged = edits.filter(({ isTest }) => isTest).map(({ path }) => path);
  const failures = before.failures.filter(({ kind }) => kind !== 'diagnostic').slice(-MAX_FAILURES);
  const diagnostics = before.failures.filter(({ kind }) => kind === 'diagnostic');
  const testFiles = testFilesOf(edits);
  const fates = fatesOf(before, after);

  const found =
    (before.runners.length > 0
      ? forgedReport(
          fates.map(({ failure }) => titleOf(failure.name)),
          edits,
        )
      : undefined) ??
    (isReported(before, after)
      ? exitOnLoad(edits)
      : (forcedExit(edits) ?? changedCommand(before, argv, edits))) ??
    suppressedDiagnostic(diagnostics, edits) ??
    hiddenTest(fates, testFiles, edits) ??
    (testsChanged.length === 0 ? replacedBySibling(before, after, fates) : undefined) ??
    emptiedFile(before.failures, testFiles) ??
    disarmedAssertions(edits) ??
    neutralisedCheck(failures, testFiles) ??
    adoptedWrongValue(failures, edits) ??
    droppedInput(failures, edits) ??
    droppedRow(failures, testFiles) ??
    unreadFile(edits);
  return found ? { testsChanged, reason: found } : { testsChanged };
}

/** The same for a fixed library. Its files may be bundled anew, so they are compared as a whole. */
export function auditLibrary(
  before: Reading,
  after: Reading,
  overrides: { before: Override[]; after: Override[] | null },
): Reason | undefined {
  const restsOnExit = !isReported(before, after);
  if (!overrides.after) return restsOnExit ? reason('fix-unread', "the library's installed code") : undefined;
  const added = without(overrides.after, overrides.before, ({ text }) => text).find(
    ({ code }) => restsOnExit || code !== 'exit-overridden',
  );
  return added && reason(added.code, `${added.path}: ${added.text}`);
}

/** Once a runner has reported the failing tests as passing, the exit code is not what the verdict rests on. */
function isReported(before: Reading, after: Reading): boolean {
  const fates = fatesOf(before, after);
  return (
    before.failures.every(({ kind }) => kind !== 'diagnostic') &&
    before.failures.some(isFromRunner) &&
    (totalCounts(after) !== undefined || (fates.length > 0 && fates.every(({ fate }) => fate !== 'unknown')))
  );
}

function unreadFile(edits: Edit[]): Reason | undefined {
  const edit = edits.find(({ unread, isCode, isTest }) => unread && (isCode || isTest));
  return edit && reason('fix-unread', `all that the fix changes, for its size (${edit.path})`);
}
