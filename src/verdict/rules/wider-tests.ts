import { findBreakage, onlyFailsAfterTests, type Reading, ranAnyTest } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Evidence, type RunExperiment, run, seriesOf } from '../evidence.js';
import { reason } from '../reasons.js';
import { cannotKnow, counted, type Holds, isRuling, observe, type Ruling } from '../ruling.js';
import { breaks, droppedTests, labelsOf } from './breakage.js';

/** A shell's codes for a program that it cannot find or start. */
const CANNOT_START = [126, 127];

/** The tests that can reach the changed files, or the caller's wider command. */
export function widerTestsPass(evidence: Evidence): Ruling {
  const { related, question, fix } = evidence;
  if (question.wider.kind === 'none')
    return {
      holds: "The command's other tests pass.",
      notCovered: ['Tests outside the command: the related ones were left out.'],
    };
  if (question.wider.kind === 'related') {
    if (related === undefined) return { needs: [{ kind: 'find-related' }] };
    if (related === null)
      return {
        holds: evidence.suite ? '' : 'The command leaves out no test that twin can trace to the change.',
      };
    if (related.files.length === 0) {
      const notCovered = [
        'Tests outside the command: twin cannot tell which it leaves out. Name a wider command to run them.',
      ];
      return { holds: 'Nothing else in the command fails.', notCovered };
    }
  }
  const whole = compareSides(evidence);
  if (!('holds' in whole)) return whole;
  const old =
    (fix?.rewritesChecks || fix?.sideEffect) && fix.code.length > 0
      ? underOriginalChecks(evidence)
      : { holds: '' };
  if (!('holds' in old)) return old;
  return { holds: whole.holds, notCovered: [...(whole.notCovered ?? []), ...(old.notCovered ?? [])] };
}

function compareSides(evidence: Evidence): Ruling {
  const { wider } = evidence.question;
  const name =
    wider.kind === 'also'
      ? 'The wider command'
      : `The related tests (${counted(evidence.related?.files.length ?? 0, 'file')})`;
  const after = readingOf(evidence, 'fixed');
  if (isRuling(after)) return after;
  if (passes(evidence, after)) {
    const isIdle = after.runners.length > 0 && !ranAnyTest(after);
    return isIdle
      ? { holds: 'Nothing else in the command fails.', notCovered: [`${name} ran no test.`] }
      : { holds: `${name} passed.` };
  }
  // A chain stops at its first failure, and so hides what the fix does to the commands after it.
  const stages = wider.kind === 'also' && wider.stages > 1 ? [...Array(wider.stages).keys()] : [undefined];
  const held: Holds[] = [];
  for (const stage of stages) {
    const ruling = compareStage(evidence, stage);
    if (!('holds' in ruling)) return ruling;
    held.push(ruling);
  }
  const notCovered = held.flatMap((ruling) => ruling.notCovered ?? []);
  if (notCovered.length === 0)
    return unusable(evidence, 'fails with the fix as a whole, and in none of its parts');
  return { holds: `${name} showed no new failure.`, notCovered };
}

function compareStage(evidence: Evidence, stage: number | undefined): Ruling {
  const after = readingOf(evidence, 'fixed', { stage });
  if (isRuling(after)) return after;
  if (passes(evidence, after)) return { holds: '' };
  const before = readingOf(evidence, 'unfixed', { stage });
  if (isRuling(before)) return before;
  const isAlso = evidence.question.wider.kind === 'also';
  if (isAlso && CANNOT_START.includes(before.exitCode ?? 0))
    return unusable(evidence, 'could not be started');
  const { broken, unexplained } = findBreakage(before, after);
  if (broken.length > 0) {
    const again = readingOf(evidence, 'fixed', { stage, count: 2 });
    if (isRuling(again)) return again;
    const repeated = findBreakage(before, again).broken;
    if (repeated.length > 0) return breaks(repeated, 'passed without it');
    const summary = `With the fix, these failed once and then passed: ${listSome(labelsOf(broken))}.`;
    return { refuses: { outcome: 'flaky', summary } };
  }
  if (unexplained.length > 0)
    return unusable(
      evidence,
      `${isAlso ? 'shows' : 'show'} a failure with the fix, in something that was not seen to run without it (${listSome(labelsOf(unexplained), 2)})`,
    );
  if (isAlso && stage === undefined && after.failures.length === 0)
    return unusable(evidence, 'fails with and without the fix, and does not say what fails');
  const what = listSome(after.keyLines.slice(0, 1)) || `exit ${after.exitCode}`;
  return {
    holds: '',
    notCovered: [`This fails on both sides, and may keep other tests from running: ${what}.`],
  };
}

function underOriginalChecks(evidence: Evidence): Ruling {
  const original = readingOf(evidence, 'original-checks');
  const isUnbuilt =
    isRuling(original) && 'refuses' in original && original.refuses.reason?.code === 'setup-failed';
  if (isUnbuilt) return { holds: '', notCovered: ['The wider tests as they were: they no longer build.'] };
  if (isRuling(original)) return original;
  if (passes(evidence, original)) return { holds: '' };
  const before = readingOf(evidence, 'unfixed');
  if (isRuling(before)) return before;
  const after = seriesOf(evidence, run('fixed', { command: 'wider' })).attempts[0]?.reading;
  return droppedTests(evidence, { before, original, after }, run('original-checks', { command: 'wider' }));
}

function readingOf(
  evidence: Evidence,
  tree: RunExperiment['tree'],
  rest: Partial<RunExperiment> = {},
): Reading | Ruling {
  const what = evidence.question.wider.kind === 'also' ? 'the wider command' : 'the related tests';
  const attempt = observe(evidence, run(tree, { command: 'wider', ...rest }), what);
  return isRuling(attempt) ? attempt : attempt.reading;
}

/** Part of a suite misses a coverage threshold, which is no fault of the fix. */
function passes({ question }: Evidence, reading: Reading): boolean {
  return reading.exitCode === 0 || (question.wider.kind === 'related' && onlyFailsAfterTests(reading));
}

function unusable({ question }: Evidence, problem: string): Ruling {
  return cannotKnow(reason(question.wider.kind === 'also' ? 'also-unusable' : 'related-unusable', problem));
}
