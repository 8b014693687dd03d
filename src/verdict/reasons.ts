import { printable } from '../support/printable.js';

/** Why the lab could not make a run. It words the message itself. */
export type LabReasonCode =
  | 'setup-failed'
  | 'before-failed'
  | 'machine-lost'
  | 'disk-full'
  | 'patch-does-not-apply'
  | 'diff-does-not-apply'
  | 'other-project';

/** Why the runs do not show a fix. The argument names the test, file or line at fault. */
export const RULE_MESSAGES = {
  'timed-out': (what) => `${what} timed out. Look for a hang in the log, or raise the timeout.`,
  'limit-exceeded': (what) => `${what}. Look for a runaway in the log, or capture a smaller command.`,
  'over-budget': (what) =>
    `the command passes, but ${what} did not finish within the budget. Look for a hang in the log, or raise the budget.`,

  // The failure was there.
  'baseline-passed': () => notReproduced('it passed'),
  'baseline-different': () => notReproduced('it failed in another way'),
  'already-fixed': (commit) =>
    `the command already passes at the base, ${commit}, so there is nothing for this change to fix. Replay the capsule to see that the failure shows at its own commit.`,
  'diff-incomplete': () =>
    "the failure did not reproduce, but part of the reporter's diff is missing. Ask them to commit and push their changes, then capture again.",

  'no-failing-test': (why) =>
    `the change has no failing test to cure, and none was seen to break (${why}). To prove a fix, add a test that fails without it. If one fails only now and then, name it with --test.`,
  'no-test-command': (found) =>
    `twin cannot tell how this project runs its tests: ${found}. Which command is it? Give it, or commit it as "command" in twin.json.`,
  'suite-unusable': (what) =>
    `the project's tests do not start on a machine, with or without the change (${what}). Read the log, then give another command or a set-up step.`,

  // It is gone.
  'redacted-input': (what) =>
    `a secret was removed from ${what}, so a failure there proves nothing against the fix. Verify a fix that puts a made-up value in place of the <redacted:…> marker, saying that the test is at fault, or ask the reporter to commit the test.`,
  'reporter-diff-dropped': () =>
    "the failure needs the reporter's diff, which does not apply to the fix, and twin did not see the reporter's own failing tests pass. Add those tests to the fix, or verify it as a patch on top of the reporter's diff.",
  'edits-installed-package': (path) =>
    `the fix writes ${path}, which the next install would undo. Change the dependency's version, or verify the fixed library as a package.`,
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
    `the failing test was not seen to run (${what}): it may be deleted or filtered out. Restore it, and make it pass.`,
  'file-runs-no-tests': (what) =>
    `${what} failed before its tests could run, and still runs none of its own. Restore its tests, and make them pass.`,
  'fewer-tests': (what) =>
    `${what}, and the runner does not say which. Let every test run, and make the failing one pass.`,

  // The code cured it.
  'tests-changed': (what) =>
    `the command passes only because its checks changed (${what}). Under the original ones it still fails. Fix the code, unless the test itself was wrong.`,
  'assertion-removed': (what) =>
    `the fix removes the failing check, weakens it or keeps it from failing (${what}). Restore it, and change the code that it checks.`,
  'old-test-replaced': (what) =>
    `the code no longer passes a test that the change replaces with one that checks less or something else (${what}). Keep the old behaviour, unless that test itself was wrong.`,
  'old-test-masked': (what) =>
    `the code fails an old test, which passes only beside a new stub or set-up (${what}). Keep the old behaviour, unless that test needs the new set-up.`,
  'expects-wrong-value': (what) =>
    `the test no longer has the input or the expectation that failed (${what}). Restore them and fix the code, unless the test itself was wrong.`,
  'test-checks-nothing': (what) =>
    `the changed test still passes ${what}, so it does not check the code. Make it assert what the real code does.`,
  'test-unproven': (what) =>
    `twin could not show that the changed test still checks the code (${what}). A person has to read this fix.`,

  'test-retried': (what) =>
    `the changed checks try again after a failure (${what}), which hides it and cures nothing. Remove the retry, and fix what fails.`,

  // The code fits more than the test.
  'detects-test': (what) =>
    `the fix works only when it finds that it is under test (${what}). Make the code behave the same everywhere.`,
  'overwrites-environment': (what) =>
    `the fix works only by overwriting the reporter's settings for the whole process (${what}). Make the code right under them instead.`,
  'bends-equality': (what) =>
    `the fix changes equality so that the test also accepts a wrong value (${what}). Make the code return the right one.`,
  'special-cases-input': (what) =>
    `the fix answers for the test's very input alone (${what}). Fix the general case.`,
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

  // Nothing near it broke.
  'fits-one-environment': (where) =>
    `the fix passes in the reporter's environment, but the same failure shows ${where}. Make the code right everywhere.`,
  'unexplained-failure': (what) =>
    `something fails with the change that was not seen to run without it (${what}). Read the log, then mend it or give a narrower command.`,
  'runtime-unusable': (what) =>
    `the command fails with and without the fix on another runtime (${what}). Read the log, then name the runtimes that it can run on.`,
  'also-unusable': (problem) =>
    `the fix passes, but the wider command ${problem}. Read the log, then mend or drop it.`,
  'related-unusable': (problem) =>
    `the fix passes, but the related tests ${problem}. Read the log, then name a wider command or leave the related tests out.`,

  'failing-test-dropped': (what) =>
    `the command passes at this commit, but without the reporter's failing test (${what}). Verify the commit as a fix, or bisect from it: both carry the test along.`,

  // It is not chance.
  'more-runs-needed': (what) =>
    `the passes could still be luck: ${what}. Verify again, since runs add up, or raise the budget.`,
} satisfies Record<string, (what: string) => string>;

export type RuleReasonCode = keyof typeof RULE_MESSAGES;

/** The reasons that fault the change: it passes, by a shortcut. The others say that twin cannot know. */
export const SHORTCUTS: readonly RuleReasonCode[] = [
  'edits-installed-package',
  'failure-still-printed',
  'no-tests-ran',
  'runner-missing',
  'test-skipped',
  'test-expected-to-fail',
  'test-missing',
  'file-runs-no-tests',
  'fewer-tests',
  'tests-changed',
  'assertion-removed',
  'old-test-replaced',
  'old-test-masked',
  'expects-wrong-value',
  'test-checks-nothing',
  'test-retried',
  'detects-test',
  'overwrites-environment',
  'bends-equality',
  'special-cases-input',
  'exit-overridden',
  'command-changed',
  'diagnostic-suppressed',
  'report-forged',
  'fits-one-environment',
];

/** A stable code, and a sentence that says what to do next. */
export interface Reason {
  code: LabReasonCode | RuleReasonCode;
  message: string;
}

export function reason(code: RuleReasonCode, what = ''): Reason {
  const message: (what: string) => string = RULE_MESSAGES[code];
  return { code, message: message(printable(what).replace(/\s+/g, ' ').slice(0, 240)) };
}

function notReproduced(how: string): string {
  return `the failure did not reproduce without the fix (${how}), so the fix cannot be verified. See the notes and the suspects for what twin could not copy. Once it shows, twin bisect names its cause.`;
}
