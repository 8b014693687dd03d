import { becameOf } from '../../failure/index.js';
import { cutShort } from '../attempts.js';
import { chanceOf, passesExpected, passesNeeded, rateInWords, rateOf } from '../chance.js';
import { type Evidence, failureOf, isUnsteady, type RunExperiment, run, seriesOf } from '../evidence.js';
import type { TestOutline } from '../fix-facts.js';
import { reason } from '../reasons.js';
import { cannotKnow, counted, isRuling, missing, observe, type Ruling, sampled } from '../ruling.js';
import { trialsThatPassed } from './fits-more-than-the-test.js';
import { curedUnderOriginalChecks, ORIGINAL_CHECKS, ORIGINAL_SETTINGS } from './original-checks.js';
import { passOf } from './pass.js';

/** A failure that one seed in ten brings about is missed by this many 1 time in 100. */
const FRESH_SEEDS = 44;

const BASELINE = run('unfixed');

/**
 * Rule 6: the passes are no luck. A steady failure needs each side to give one answer in as many runs as
 * were asked for, and any other a sample of both. These runs come last, since a refusal makes them needless.
 */
export function notChance(evidence: Evidence): Ruling {
  const control = observe(
    evidence,
    { ...BASELINE, count: evidence.question.attempts },
    'a run without the fix',
  );
  if (isRuling(control)) return control;
  const { attempts } = seriesOf(evidence, BASELINE);
  if (attempts.some(({ report }) => report.timedOut))
    return cannotKnow(cutShort(attempts, 'a run without the fix'));
  const ruling = isUnsteady(evidence) ? beatsTheBaseline(evidence) : repeats(evidence);
  if (!('holds' in ruling) || !evidence.trigger) return ruling;
  const fresh = passesWithoutTrigger(evidence, evidence.trigger.kind);
  return 'holds' in fresh
    ? { ...fresh, holds: `With ${evidence.trigger.words}: ${ruling.holds} ${fresh.holds}` }
    : fresh;
}

/** With three runs a side, a test that fails by chance does this at most 1 time in 64. */
function repeats(evidence: Evidence): Ruling {
  const count = evidence.question.attempts;
  // The fix's own checks may hide a failure, so their passes say nothing of the original ones.
  if (curedUnderOriginalChecks(evidence) && !leavesFailingTestsAlone(evidence)) {
    const objection = objectionTo(evidence, { ...ORIGINAL_CHECKS, count });
    if (objection) return objection;
  }
  const { length } = seriesOf(evidence, BASELINE).attempts;
  return {
    holds: `It failed in ${counted(length, 'run')} of ${length} without the fix, and in none of ${count} with it.${count === 1 ? ' One attempt cannot rule out luck.' : ''}`,
  };
}

/** Whether each attempt with the fix ran the failing tests as they were, under the set-up that they had. */
function leavesFailingTestsAlone(evidence: Evidence): boolean {
  const { fix } = evidence;
  if (!fix?.testEdits || fix.sideEffect || fix.retry) return false;
  const pass = passOf(evidence, { mayAskForNames: false });
  const failing = fix.testsBefore.filter(({ failed }) => failed);
  const isKept = ({ file, fingerprint }: TestOutline): boolean =>
    fix.testsAfter.some((test) => test.file === file && test.fingerprint === fingerprint);
  return !isRuling(pass) && !pass.hollow && failing.length > 0 && failing.every(isKept);
}

/** The sides keep pace with each other, so that a busy minute is as likely to fail either. */
function beatsTheBaseline(evidence: Evidence): Ruling {
  const failure = failureOf(evidence);
  const baseline = seriesOf(evidence, BASELINE);
  const needed = passesNeeded(failure, baseline.attempts);
  const cures = runsThatShowedTheCure(evidence);
  for (const cure of cures) {
    const objection = objectionTo(evidence, sampled(evidence, cure, needed ?? baseline.attempts.length));
    if (objection) return objection;
  }
  const passes = Math.min(...cures.map((cure) => seriesOf(evidence, cure).attempts.length));
  const expected = passesExpected(failure, baseline.attempts);
  const rate = rateInWords(rateOf(failure, baseline.attempts));
  if (needed !== undefined && passes >= needed) {
    const odds = Math.min(1 / chanceOf(failure, baseline.attempts, passes), 1e6);
    return {
      holds: `It failed in ${rate} without the fix, and in none of ${passes} with it. A fix that does nothing has such a record at most 1 time in ${odds}.`,
    };
  }
  const more = needed === undefined && missing(evidence, sampled(evidence, BASELINE, expected));
  if (more) return more;
  const left =
    Math.max(0, expected - baseline.attempts.length) * Number(!needed) + (expected - passes) * cures.length;
  const seconds = Math.ceil((left * (baseline.attempts.at(-1)?.report.durationMs ?? 0)) / 1000);
  return cannotKnow(
    reason(
      'more-runs-needed',
      `it failed in ${rate} without the fix and in none of ${passes} with it, and about ${counted(left, 'more run')} (${seconds} s) would settle it`,
    ),
  );
}

/** Each run that a rule before this one took for a pass may have passed by luck. */
function runsThatShowedTheCure(evidence: Evidence): RunExperiment[] {
  const [underOldSettings] = seriesOf(evidence, ORIGINAL_SETTINGS).attempts;
  return [
    run('fixed'),
    ...(curedUnderOriginalChecks(evidence) ? [ORIGINAL_CHECKS] : []),
    ...(underOldSettings?.report.outcome === 'pass' ? [ORIGINAL_SETTINGS] : []),
    ...trialsThatPassed(evidence),
  ];
}

/** A fix must not fit one seed, or a starved CPU alone. */
function passesWithoutTrigger(evidence: Evidence, kind: 'seed' | 'load'): Ruling {
  const count = evidence.question.attempts;
  const fixed = run('fixed', { conditions: 'fresh', count });
  const cure = curedUnderOriginalChecks(evidence)
    ? { ...ORIGINAL_CHECKS, conditions: fixed.conditions, count }
    : fixed;
  const where = kind === 'seed' ? 'Under fresh seeds' : 'On an idle machine';
  for (const experiment of [
    fixed,
    cure,
    ...(kind === 'seed' ? [sampled(evidence, cure, FRESH_SEEDS)] : []),
  ]) {
    const objection = objectionTo(evidence, experiment, where);
    if (objection) return objection;
  }
  const { length } = seriesOf(evidence, cure).attempts;
  const percent = Math.round(100 * (1 - 0.01 ** (1 / length)));
  return {
    holds: `${where} it passed in ${counted(length, 'run')} of ${length}.`,
    notCovered:
      kind === 'seed' ? [`A failure under fewer than ${percent}% of other seeds: ${length} were tried.`] : [],
  };
}

/** Asks for these runs, and refuses unless all of them pass. Under the original checks, other tests may fail. */
function objectionTo(
  evidence: Evidence,
  experiment: RunExperiment,
  where = 'With the fix',
): Ruling | undefined {
  const failure = failureOf(evidence);
  const { attempts } = seriesOf(evidence, experiment);
  const isOfOldChecks = experiment.tree === 'original-checks';
  if (attempts.some(({ report }) => report.timedOut)) return cannotKnow(cutShort(attempts));
  const failing = attempts.filter(
    ({ report, reading }) =>
      (report.outcome === 'fail' && !(isOfOldChecks || experiment.alteration)) ||
      ((isOfOldChecks || report.outcome === 'fail') && becameOf(failure, reading) !== 'passed'),
  );
  if (failing.length === 0) {
    const last = observe(evidence, experiment, 'a run with the fix');
    return isRuling(last) ? last : undefined;
  }
  const rate = rateInWords({ failed: failing.length, runs: attempts.length });
  const subject = isOfOldChecks ? 'the original checks fail' : 'the command fails';
  return {
    refuses: {
      outcome: 'flaky',
      summary: `${where}, ${subject} in ${rate} (${failing[0]?.report.keyLines[0] ?? 'no output'}).`,
    },
  };
}
