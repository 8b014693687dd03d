import type { Report } from '../runs/report.js';

/** How each follow-up is invoked, in the words of one front end. */
export interface Vocabulary {
  log: string;
  verify: string;
  bisect: string;
  keep: string;
  enter: string;
  moreAttempts: string;
}

export function commandLineVocabulary({ runId, machineId }: Report): Vocabulary {
  return {
    log: `\`twin logs ${runId}\``,
    verify: '`twin verify <capsule> --patch <file>`',
    bisect: '`twin bisect`',
    keep: '`twin replay <capsule> --keep`',
    enter: `\`twin shell ${machineId}\``,
    moreAttempts: '`--attempts 10`',
  };
}

/** What to do about a report. It holds none of a stranger's text. */
export function nextStep(report: Report, words: Vocabulary): string {
  const { outcome, verdict, baseline, steps } = report;
  const findDifference = `Read the notes for what twin could not copy, and look for the difference that matters with ${words.bisect}.`;
  if (report.kept)
    return `Work on the kept machine with ${words.enter}, then check the fix with ${words.verify}.`;
  if (steps.some((step) => !step.ok)) return `Mend the step that failed; ${words.log} has its whole output.`;
  if (verdict === 'flaky' || outcome === 'flaky')
    return `Compare the runs with ${words.log}, or measure how often it fails with ${words.moreAttempts}.`;
  if (report.reason?.code === 'already-fixed') return 'Ask the reporter to try that commit.';
  if (baseline?.verdict === 'not-reproduced' || baseline?.verdict === 'different-failure')
    return findDifference;
  if (verdict === 'inconclusive')
    return `Deal with the reason given, then run it again; ${words.log} has the output.`;
  if (outcome === 'fixed')
    return report.testsChanged?.length
      ? 'Review the edits to the tests, then merge the fix.'
      : 'Merge the fix.';
  if (outcome)
    return `Change the fix and verify it again, or look at the failure from inside with ${words.keep}.`;
  if (verdict === 'reproduced')
    return `Check a fix with ${words.verify}, or look at the failure from inside with ${words.keep}.`;
  return findDifference;
}
