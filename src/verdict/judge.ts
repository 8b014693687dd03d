import type { Evidence, Experiment } from './evidence.js';
import type { Reason } from './reasons.js';
import { codeCuredIt } from './rules/code-cured-it.js';
import { failureIsGone } from './rules/failure-is-gone.js';
import { failureWasThere } from './rules/failure-was-there.js';
import { fitsMoreThanTheTest } from './rules/fits-more-than-the-test.js';
import { notChance } from './rules/not-chance.js';
import { nothingBroke } from './rules/nothing-broke.js';
import { cannotKnow, type Holds, type Outcome, type Refusal, type Rule } from './ruling.js';

/** FIXED means that each of these holds. They are asked in order, and the first refusal is the verdict. */
const RULES = {
  'failure-was-there': failureWasThere,
  'failure-is-gone': failureIsGone,
  'code-cured-it': codeCuredIt,
  'fits-more-than-the-test': fitsMoreThanTheTest,
  'nothing-broke': nothingBroke,
  'not-chance': notChance,
} satisfies Record<string, Rule>;

export type RuleName = keyof typeof RULES;

export interface Judgement extends Pick<Refusal, 'reason' | 'regressions'> {
  outcome: Outcome;
  /** A line for each rule. `checked` is false for those after the one that refused. */
  evidence: { rule: string; holds: boolean; checked: boolean; summary: string }[];
  notCovered: string[];
  fixedIn?: 'code' | 'tests';
}

/** The verdict on a fix, or the experiments that it still needs. */
export function judge(evidence: Evidence): Judgement | { needs: Experiment[] } {
  const held: Holds[] = [];
  for (const rule of Object.values(RULES)) {
    const ruling = rule(evidence);
    if ('needs' in ruling) return ruling;
    if ('refuses' in ruling) return judgementOf(held, ruling.refuses);
    held.push(ruling);
  }
  return judgementOf(held);
}

/** The verdict where not even the state without the fix could be put together. */
export function judgeWithoutEvidence(why: Reason): Judgement {
  return judgementOf([], cannotKnow(why).refuses);
}

/** The verdict on a change that has no failure to cure, or that breaks a test before one is looked at. */
export function judgeWithoutFailure(refusal: Refusal): Judgement {
  const judgement = judgementOf([], refusal);
  const isIntact = refusal.reason?.code === 'no-failing-test';
  const summary = isIntact
    ? 'No test that passed at the base was seen to fail with the change.'
    : refusal.summary;
  const evidence = judgement.evidence.map((line) => {
    if (line.rule === 'nothing-broke') return { ...line, holds: isIntact, checked: true, summary };
    return isIntact ? line : { ...line, checked: false, summary: 'Not checked.' };
  });
  return { ...judgement, evidence };
}

function judgementOf(held: Holds[], refusal?: Refusal): Judgement {
  const evidence = Object.keys(RULES).map((rule, at) => ({
    rule,
    holds: at < held.length,
    checked: at <= held.length,
    summary: held[at]?.holds ?? (at === held.length ? (refusal?.summary ?? '') : 'Not checked.'),
  }));
  const notCovered = [...held, refusal].flatMap((ruling) => ruling?.notCovered ?? []);
  if (!refusal) {
    const fixedIn = held.some((ruling) => ruling.excusesTests) ? 'tests' : 'code';
    return { outcome: 'fixed', fixedIn, evidence, notCovered };
  }
  const { summary: _, ...verdict } = refusal;
  return { ...verdict, evidence, notCovered };
}
