import type { Capsule } from '../capsule/schema.js';
import type { Gap } from '../factors/factor.js';
import { compareReadings, type Reading } from '../failure/index.js';
import type { Lab } from '../lab/lab.js';
import type { AttemptReport, Report } from '../runs/report.js';
import { uniqueBy } from '../support/collections.js';
import { printable } from '../support/printable.js';
import { type Attempt, resultOf, type Verdict, verdictOn } from '../verdict/attempts.js';
import { chanceOf, rateOf } from '../verdict/chance.js';
import { type Evidence, failureOf, isUnsteady, run, seriesOf } from '../verdict/evidence.js';
import type { Judgement } from '../verdict/judge.js';
import { onRuntime, rulingOn } from '../verdict/rules/other-runtimes.js';
import type { Outcome } from '../verdict/ruling.js';
import { findGaps, notesOn } from './notes.js';
import { suspectsAndRequest } from './suspects.js';

const VERDICTS: Record<Outcome, Verdict> = {
  fixed: 'not-reproduced',
  'still-failing': 'reproduced',
  'different-failure': 'different-failure',
  'tests-changed': 'inconclusive',
  flaky: 'flaky',
  inconclusive: 'inconclusive',
};

/** What is known once the source is found. A run that ends early reports it too. */
export interface Source {
  commit?: string;
  /** It is not the reporter's, so the failure may be gone from it. */
  isOtherTree?: boolean;
  /** Started at once, since it searches the whole tree. */
  gaps?: Promise<Gap[]>;
}

type CommonFields = Pick<
  Report,
  | 'runId'
  | 'backend'
  | 'machineId'
  | 'kept'
  | 'expected'
  | 'steps'
  | 'notes'
  | 'reconstructed'
  | 'commit'
  | 'suspects'
  | 'request'
>;
export type VerdictFields = Omit<Report, keyof CommonFields>;

export async function commonFields(
  lab: Lab,
  capsule: Capsule,
  recorded: Reading | null,
  source: Source,
  { verdict, baseline }: VerdictFields,
): Promise<CommonFields> {
  const gaps = await (source.gaps ?? findGaps(lab, capsule));
  const didNotShow = ['not-reproduced', 'different-failure'].includes(baseline?.verdict ?? verdict);
  return {
    ...(recorded && didNotShow && !source.isOtherTree && suspectsAndRequest(capsule, gaps)),
    ...journalFields(lab, recorded, gaps),
    ...(capsule.origin === 'sandbox' && { reconstructed: true }),
    commit: source.commit,
  };
}

export function journalFields(lab: Lab, failure: Reading | null, gaps: Gap[]): CommonFields {
  return {
    runId: lab.runId,
    backend: lab.backend.name,
    machineId: lab.journal.lastMachineId,
    kept: false,
    expected: {
      outcome: failure ? 'fail' : 'pass',
      signature: failure?.signature ?? null,
      keyLines: failure?.keyLines ?? [],
    },
    steps: lab.journal.steps,
    notes: notesOn(lab, failure, gaps),
  };
}

export function verifyFields(judgement: Judgement, evidence: Evidence | undefined): VerdictFields {
  const { outcome, ...rest } = judgement;
  const ruled = {
    // A reader sees this first, since the verdict `not-reproduced` looks like a failure.
    outcome,
    verdict: VERDICTS[judgement.outcome],
    regressions: [],
    ...rest,
    evidence: judgement.evidence.map((line) => ({ ...line, summary: printable(line.summary) })),
    notCovered: judgement.notCovered.map(printable),
  };
  if (!evidence) return { ...ruled, baseline: null, attempts: [], testsChanged: [] };
  const { attempts: baseline, cached = false } = seriesOf(evidence, run('unfixed'));
  const { attempts, crowded = [] } = seriesOf(evidence, run('fixed'));
  const failure = failureOf(evidence);
  const count = evidence.question.attempts;
  const relapses = seriesOf(evidence, run('fixed', { command: 'named' })).attempts.filter(
    (each) => verdictOn(failure, [each]) === 'reproduced',
  );
  return {
    ...ruled,
    baseline: {
      verdict: verdictOn(failure, baseline),
      cached,
      attempts: reportsOf(examplesOf(failure, baseline, count)),
    },
    ...attemptFields(failure, [...attempts, ...relapses], crowded, count),
    rates: ratesOf(evidence),
    runtimes: runtimeRows(evidence),
    trigger: evidence.trigger?.words,
    testsChanged: evidence.fix?.checks ?? [],
  };
}

export function attemptFields(
  failure: Reading | null,
  attempts: Attempt[],
  crowded: Attempt[],
  count: number,
): Pick<Report, 'attempts' | 'crowdedAttempts' | 'changes'> {
  const comparisons = failure ? attempts.map(({ reading }) => compareReadings(failure, reading)) : [];
  const different = comparisons.find(({ result }) => result === 'different-failure');
  return {
    attempts: reportsOf(examplesOf(failure, attempts, count)),
    ...(crowded.length > 0 && { crowdedAttempts: reportsOf(crowded) }),
    ...(different && {
      changes: {
        nowPassing: different.nowPassing,
        newlyFailing: different.newlyFailing,
        changedValues: different.changedValues,
      },
    }),
  };
}

export function runtimeRows(evidence: Evidence): Report['runtimes'] {
  const { runtimes } = evidence;
  if (!runtimes || 'failed' in runtimes) return undefined;
  return runtimes.map((runtime) => {
    const sideOf = (tree: 'unfixed' | 'fixed'): 'pass' | 'fail' | 'not-run' =>
      seriesOf(evidence, onRuntime(tree, runtime)).attempts[0]?.report.outcome ?? 'not-run';
    return {
      runtime,
      baseline: sideOf('unfixed'),
      fix: sideOf('fixed'),
      holds: 'holds' in rulingOn(evidence, runtime),
    };
  });
}

function ratesOf(evidence: Evidence): Report['rates'] {
  const failure = failureOf(evidence);
  const { attempts: baseline } = seriesOf(evidence, run('unfixed'));
  const held = seriesOf(evidence, run('fixed')).attempts;
  const fix = [...held, ...seriesOf(evidence, run('fixed', { conditions: 'fresh' })).attempts];
  if (!isUnsteady(evidence) && !evidence.trigger && verdictOn(failure, fix) !== 'flaky') return undefined;
  const hasOnlyPassed = fix.length > 0 && fix.every(({ report }) => report.outcome === 'pass');
  return {
    baseline: rateOf(failure, baseline),
    ...(fix.length > 0 && { fix: rateOf(failure, fix) }),
    ...(hasOnlyPassed && { chance: chanceOf(failure, baseline, held.length) }),
  };
}

/** The first runs of a sample, and the first of each result that is not among them. */
function examplesOf(failure: Reading | null, attempts: Attempt[], count: number): Attempt[] {
  const firsts = uniqueBy(attempts, (attempt) => resultOf(failure, attempt));
  return attempts.filter((attempt, at) => at < count || firsts.includes(attempt));
}

function reportsOf(attempts: Attempt[]): AttemptReport[] {
  return attempts.map(({ report }) => report);
}
