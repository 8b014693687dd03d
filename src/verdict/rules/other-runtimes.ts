import { becameOf, failsAgain, findBreakage, type Reading, ranAnyTest } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { wholeReadingOf } from '../attempts.js';
import { type Evidence, failureOf, type RunExperiment, run } from '../evidence.js';
import { reason } from '../reasons.js';
import { cannotKnow, isRuling, missing, observe, type Ruling } from '../ruling.js';
import { breaks } from './breakage.js';

export function onRuntime(tree: 'unfixed' | 'fixed', runtime: string): RunExperiment {
  return run(tree, { command: 'suite', runtime });
}

/** A fix must hold on each runtime that the caller names, or that the project says it supports. */
export function passesOnOtherRuntimes(evidence: Evidence): Ruling {
  const { runtimes, question } = evidence;
  if (!question.checksRuntimes) return { holds: '' };
  if (!runtimes) return { needs: [{ kind: 'find-runtimes' }] };
  if ('failed' in runtimes) return cannotKnow(runtimes.failed);
  if (runtimes.length === 0) return { holds: '', notCovered: ['Other runtimes: the project declares none.'] };
  // All rows are made before any refuses, so that the table is whole.
  const needed = missing(
    evidence,
    ...runtimes.flatMap((each) => [onRuntime('unfixed', each), onRuntime('fixed', each)]),
  );
  const rulings = needed ? [needed] : runtimes.map((each) => rulingOn(evidence, each));
  const isVerdict = (ruling: Ruling): boolean =>
    'refuses' in ruling && ruling.refuses.outcome !== 'inconclusive';
  const objection = rulings.find(isVerdict) ?? rulings.find((ruling) => !('holds' in ruling));
  return objection ?? { holds: `It holds on ${new Intl.ListFormat('en-GB').format(runtimes)}.` };
}

export function rulingOn(evidence: Evidence, runtime: string): Ruling {
  const readingOf = (tree: 'unfixed' | 'fixed', count = 1): Reading | Ruling => {
    const attempt = observe(evidence, { ...onRuntime(tree, runtime), count }, `the run on ${runtime}`);
    return isRuling(attempt) ? attempt : wholeReadingOf(attempt);
  };
  const failure = failureOf(evidence);
  const first = readingOf('fixed');
  if (isRuling(first)) return first;
  if (first.exitCode === 0) return { holds: 'passes' };
  const before = readingOf('unfixed');
  if (isRuling(before)) return before;
  // These runs go side by side, and crowding can fail a test.
  const after = readingOf('fixed', 2);
  if (isRuling(after)) return after;
  if (after.exitCode === 0)
    return { refuses: { outcome: 'flaky', summary: `On ${runtime} the fix failed once, and then passed.` } };
  const { broken } = findBreakage(before, after);
  if (broken.length > 0) return breaks(broken, `passed without it on ${runtime}`);
  const what = listSome(after.keyLines.slice(0, 2)) || `exit ${after.exitCode}`;
  const isOfFailure = failure.exitCode !== 0 && failsAgain(failure, after);
  if (isOfFailure && becameOf(failure, after) === 'recurs')
    return { refuses: { outcome: 'still-failing', summary: `On ${runtime} it still fails as recorded.` } };
  if (!isOfFailure && ranAnyTest(after)) return { holds: 'shows no new failure' };
  return after.signature === before.signature
    ? cannotKnow(reason('runtime-unusable', `${runtime}: ${what}`))
    : {
        refuses: {
          outcome: 'different-failure',
          summary: `On ${runtime} the fix fails in another way: ${what}.`,
        },
      };
}
