import { type Attempt, cutShort, resultOf } from './attempts.js';
import { showsFailure } from './chance.js';
import {
  type Evidence,
  type Experiment,
  failureOf,
  isElsewhere,
  keyOfRun,
  type RunExperiment,
  seriesOf,
} from './evidence.js';
import { type Reason, type RuleReasonCode, reason } from './reasons.js';

const SAMPLE_STEP = 8;

export type Outcome =
  'fixed' | 'still-failing' | 'different-failure' | 'tests-changed' | 'flaky' | 'inconclusive';

export interface Holds {
  holds: string;
  notCovered?: string[];
  /** The failure is gone because the tests changed, as the caller said that it would be. */
  excusesTests?: boolean;
}

export interface Refusal {
  outcome: Exclude<Outcome, 'fixed'>;
  summary: string;
  reason?: Reason;
  /** The tests that the fix breaks. */
  regressions?: string[];
  notCovered?: string[] | undefined;
}

export type Ruling = Holds | { refuses: Refusal } | { needs: Experiment[] };

/** A rule is asked only once all those before it hold. */
export type Rule = (evidence: Evidence) => Ruling;

export function cannotKnow(why: Reason): { refuses: Refusal } {
  return { refuses: { outcome: 'inconclusive', summary: findingIn(why), reason: why } };
}

export function testsChanged(code: RuleReasonCode, what: string): Ruling {
  const why = reason(code, what);
  return { refuses: { outcome: 'tests-changed', summary: findingIn(why), reason: why } };
}

export function isRuling<Other extends object>(value: Ruling | Other): value is Ruling {
  return 'holds' in value || 'refuses' in value || 'needs' in value;
}

/** Asks for those of the runs that have not been made. */
export function missing(evidence: Evidence, ...experiments: RunExperiment[]): Ruling | undefined {
  const needs = experiments.filter((experiment) => {
    const made = evidence.runs[keyOfRun(experiment)];
    if (!made || 'failed' in made) return !made;
    if (experiment.isSample && made.isOverBudget) return false;
    return made.attempts.length < experiment.count && !made.attempts.some(({ report }) => report.timedOut);
  });
  return needs.length > 0 ? { needs } : undefined;
}

/** The last run of an experiment. One that is missing, was not set up or did not finish gives a ruling. */
export function observe(evidence: Evidence, experiment: RunExperiment, what: string): Attempt | Ruling {
  const needed = missing(evidence, experiment);
  if (needed) return needed;
  const made = evidence.runs[keyOfRun(experiment)];
  if (made && 'failed' in made) return cannotKnow(made.failed);
  const attempts = seriesOf(evidence, experiment).attempts;
  const attempt = attempts[experiment.count - 1] ?? attempts.at(-1);
  if (attempt && resultOf(failureOf(evidence), attempt) !== 'unfinished') return attempt;
  const ranOutOfBudget = attempt?.report.timedOut && isBudgeted(evidence, experiment);
  return cannotKnow(ranOutOfBudget ? reason('over-budget', what) : cutShort(attempts, what));
}

/** As `observe`, for runs that should pass: one that shows the failure speaks for all. */
export function observeWorst(evidence: Evidence, experiment: RunExperiment, what: string): Attempt | Ruling {
  const failure = failureOf(evidence);
  const { attempts } = seriesOf(evidence, experiment);
  return attempts.find((attempt) => showsFailure(failure, attempt)) ?? observe(evidence, experiment, what);
}

/** The next step of a sample toward `count` runs. The judge looks again after each. */
export function sampled(evidence: Evidence, experiment: RunExperiment, count: number): RunExperiment {
  const made = seriesOf(evidence, experiment).attempts.length;
  return { ...experiment, count: Math.min(count, made + SAMPLE_STEP), isSample: true };
}

/** The budget bounds the runs that twin adds to look for breakage. The others decide whether there is a cure. */
export function isBudgeted({ question }: Evidence, { command, conditions }: RunExperiment): boolean {
  return isElsewhere(conditions) || (command === 'wider' && question.wider.kind === 'related');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A reason's first sentence, without its advice. */
function findingIn({ message }: Reason): string {
  const [first = message] = message.split(/(?<=[a-z\d)]\.) (?=[A-Z][a-z]* [^()]*$)/);
  return first.replace(/^(?!twin)./, (letter) => letter.toUpperCase());
}
