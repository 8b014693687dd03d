import type { Outcome, Report, Verdict } from '../runs/report.js';
import { rateInWords } from '../verdict/chance.js';
import { type Colour, oneLine } from './text.js';

const replaySentences: Record<Verdict, string> = {
  reproduced: 'every attempt failed as the capsule recorded.',
  'not-reproduced': 'the command passes in the rebuilt environment.',
  'different-failure': 'the command fails, but not as the capsule recorded.',
  flaky: 'the attempts disagree with each other.',
  inconclusive: 'twin could not tell whether the failure reproduces.',
};

const verifySentences: Record<Outcome, string> = {
  fixed: "the command passes in the reporter's environment with the fix applied.",
  'still-failing': 'the command fails as the capsule recorded, with the fix applied.',
  'different-failure': 'with the fix applied the command fails, but not as the capsule recorded.',
  'tests-changed': 'the command passes only because its tests or their settings changed.',
  flaky: 'runs of the same code disagree, so the fix cannot be verified.',
  inconclusive: 'twin could not tell whether the fix works.',
};

/** Whether the run showed what was asked for: REPRODUCED for a replay, FIXED for a verify. */
export function succeeded(report: Report): boolean {
  return report.outcome ? report.outcome === 'fixed' : report.verdict === 'reproduced';
}

/** Such as `STILL FAILING`. */
export function verdictName(report: Report): string {
  return (report.outcome ?? report.verdict).replace('-', ' ').toUpperCase();
}

export function verdictSentence(report: Report): string {
  const caveat = report.reconstructed
    ? ' The environment is reconstructed from a description, not captured.'
    : '';
  return findingOf(report) + caveat;
}

function findingOf(report: Report): string {
  if (report.reason) return oneLine(report.reason.message).replace(/(?<![.?!])$/, '.');
  if (report.fixedIn === 'tests')
    return 'the command passes with the changed tests, on your word that the test was at fault.';
  if (report.change && report.outcome === 'fixed')
    return 'what fails without the change passes with it, and no test was seen to break.';
  const refusal = report.evidence?.find(({ checked, holds }) => checked && !holds);
  if (
    refusal &&
    !report.regressions?.length &&
    (report.change || report.runtimes?.some(({ holds }) => !holds))
  )
    return oneLine(refusal.summary).replace(/^./, (letter) => letter.toLowerCase());
  if (report.outcome === 'fixed' && report.attempts.some(({ exitCode }) => exitCode !== 0))
    return "the chosen tests pass in the reporter's environment with the fix applied. The command still fails for others.";
  const rate = report.outcome ? report.rates?.fix : report.rates?.baseline;
  if (report.verdict === 'flaky' && rate?.failed && rate.failed < rate.runs)
    return `${report.outcome ? 'with the fix applied, the command still' : 'the command'} failed as the capsule recorded in ${rateInWords(rate)}.`;
  if (report.regressions?.length)
    return 'the fix breaks tests that passed without it; the evidence says where.';
  return report.outcome ? verifySentences[report.outcome] : replaySentences[report.verdict];
}

export function verdictColour(report: Report): Colour {
  if (succeeded(report)) return 'green';
  return report.verdict === 'flaky' || report.verdict === 'inconclusive' ? 'yellow' : 'red';
}
