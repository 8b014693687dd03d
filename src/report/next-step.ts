import type { Report } from '../runs/report.js';

/** How each follow-up is invoked, in the words of one front end. */
export interface Vocabulary {
  log: string;
  verify: string;
  keep: string;
  enter: string;
  testAtFault: string;
  budget: string;
  also: string;
  noRelated: string;
  base: string;
  test: string;
  command: string;
  runtime: string;
}

export function commandLineVocabulary({ runId, machineId }: Report): Vocabulary {
  return {
    log: `\`twin logs ${runId}\``,
    verify: '`twin verify <capsule> --patch <file>`',
    keep: '`twin replay <capsule> --keep`',
    enter: `\`twin shell ${machineId}\``,
    testAtFault: '`--test-at-fault`',
    budget: '`--budget <seconds>`',
    also: '`--also <command>`',
    noRelated: '`--no-related`',
    base: '`--base <ref>`',
    test: '`--test <name>`',
    command: '`twin verify -- <command>`',
    runtime: '`--runtime <name@version>`',
  };
}

/** What to do about a report. It holds none of a stranger's text. */
export function nextStep(report: Report, words: Vocabulary): string {
  const { outcome, verdict, baseline, steps } = report;
  const findDifference = report.request
    ? 'Supply a suspect that you know, or post the request above.'
    : 'Read the notes and the suspects for what twin could not copy, and supply it.';
  if (report.kept)
    return `Work on the kept machine with ${words.enter}, then check the fix with ${words.verify}.`;
  const advice = report.reason && adviceOn(report.reason.code, words);
  if (advice) return advice;
  if (steps.some((step) => !step.ok)) return `Mend the step that failed; ${words.log} has its whole output.`;
  if (outcome === 'flaky')
    return `Change the fix: asking again about this one cannot give FIXED. ${words.log} has the runs that failed.`;
  if (verdict === 'flaky' && report.rates?.baseline.failed)
    return `Check a fix with ${words.verify}, which samples both sides, or look from inside with ${words.keep}.`;
  if (baseline?.verdict === 'not-reproduced' || baseline?.verdict === 'different-failure')
    return findDifference;
  if (outcome === 'tests-changed') return 'Restore the checks, change the code, and verify again.';
  if (verdict === 'inconclusive')
    return `Deal with the reason given, then run it again; ${words.log} has the output.`;
  if (outcome === 'fixed') {
    const edits = report.testsChanged?.length ? ', its edits to the checks most of all' : '';
    return `Review the fix${edits}. The evidence says what the runs showed${report.notCovered?.length ? ', and what they did not cover' : ''}.`;
  }
  if (outcome && report.changes?.nowPassing.length && report.changes.newlyFailing.length === 0)
    return `Fix the rest too, or judge only the tests that this fix is for with ${words.test}.`;
  if (report.change) return `Change the fix and verify it again; ${words.log} has the tests' output.`;
  if (outcome)
    return `Change the fix and verify it again, or look at the failure from inside with ${words.keep}.`;
  if (verdict === 'reproduced')
    return `Check a fix with ${words.verify}, or look at the failure from inside with ${words.keep}.`;
  return findDifference;
}

function adviceOn(code: string, words: Vocabulary): string | undefined {
  const claim = `Change the code instead. If the project's maintainer says that the test itself was wrong, verify again with ${words.testAtFault}.`;
  const advice: Record<string, string> = {
    'already-fixed': 'Ask the reporter to try that commit.',
    'patch-does-not-apply': `Mend the patch, or name the commit that it was made on with ${words.base}.`,
    'tests-changed': claim,
    'expects-wrong-value': claim,
    'old-test-replaced': claim,
    'old-test-masked': claim,
    'special-cases-input':
      'Make the code fit more than that input. If the value is a keyword with no general case, have a person review the fix.',
    'more-runs-needed': `Verify the same fix again within 15 minutes, or allow more time with ${words.budget}.`,
    'no-failing-test': `If this is a fix, add a test that fails without it, or name one that still fails with ${words.test}.`,
    'no-test-command': `Give the command, as in ${words.command}.`,
    'suite-unusable': `Read ${words.log}, then give another command with ${words.command}, or what it needs in twin.json.`,
    'runtime-unusable': `Read ${words.log}, then name the runtimes with ${words.runtime}.`,
    'over-budget': `Allow more time with ${words.budget}, or leave the related tests out with ${words.noRelated}.`,
    'related-unusable': `Read ${words.log}, then name the tests with ${words.also}, or leave them out with ${words.noRelated}.`,
  };
  return advice[code];
}
