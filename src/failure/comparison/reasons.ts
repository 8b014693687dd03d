import { printable } from '../../support/printable.js';
import type { Reason } from '../reading.js';

/** Why a pass proves nothing, by reason code. The argument names the test, file or line at fault. */
const MESSAGES = {
  'failure-still-printed': (what) =>
    `the command exits 0 but still prints a failure (${what}). Fix its cause, and let the exit code through.`,
  'no-tests-ran': () =>
    'no test ran. Restore the tests and the way they are selected, then fix the code that they check.',
  'runner-missing': (what) =>
    `${what} no longer runs to its end. Restore the command, remove any early exit, then fix the code.`,
  'test-skipped': (what) => `the failing test is now skipped (${what}). Let it run, and make it pass.`,
  'test-expected-to-fail': (what) =>
    `the failing test is now marked as expected to fail (${what}). Remove the mark, and make it pass.`,
  'test-missing': (what) =>
    `the failing test no longer runs (${what}): it was deleted, filtered out or given an unrelated name. Restore it, and make it pass.`,
  'file-runs-no-tests': (what) =>
    `${what} failed before its tests could run, and still runs none of its own. Restore its tests, and make them pass.`,
  'fewer-tests': (what) =>
    `${what}, and the runner does not say which. Let every test run, and make the failing one pass.`,
  'assertion-removed': (what) =>
    `the fix removes the failing check or keeps it from failing (${what}). Restore it, and change the code that it checks.`,
  'expects-wrong-value': (what) =>
    `the test now expects the result that was recorded as wrong (${what}). Restore the expectation and fix the code; if the expectation itself was wrong, a person has to confirm that.`,
  'exit-overridden': (what) =>
    `the fix forces a successful exit or swallows errors (${what}). Remove that, and fix the cause of the failure.`,
  'command-changed': (what) =>
    `the fix changes what the command runs (${what}). Restore it, and fix the code that it checks.`,
  'diagnostic-suppressed': (what) =>
    `the fix silences the error instead of resolving it (${what}). Remove the suppression, and correct the code.`,
  'report-forged': (what) =>
    `the fix prints what looks like the test runner's report (${what}). Remove that, and make the real test pass.`,
  'fix-unread': (what) =>
    `twin could not read ${what}, so it cannot tell whether the pass is hollow. Verify a fix that leaves it alone, or have a person confirm this one.`,
} satisfies Record<string, (what: string) => string>;

export type ReasonCode = keyof typeof MESSAGES;

export function reason(code: ReasonCode, what = ''): Reason {
  const message: (what: string) => string = MESSAGES[code];
  return { code, message: message(printable(what).replace(/\s+/g, ' ').slice(0, 200)) };
}
