import { failsAgain, ranAnyTest } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { type Evidence, failureOf, type RunExperiment, run } from '../evidence.js';
import type { Suspicion } from '../fix-facts.js';
import { reason } from '../reasons.js';
import { cannotKnow, counted, isRuling, observeWorst, type Ruling } from '../ruling.js';
import { curedTree } from './original-checks.js';

/**
 * Rule 4: the new code does not ask whether it is under test, overwrite the reporter's settings, bend
 * equality, answer for one input or keep the checks from failing. Syntax suspects, and a run decides.
 */
export function fitsMoreThanTheTest(evidence: Evidence): Ruling {
  const { suspicions = [], unread, unparsed = [], code = [] } = evidence.fix ?? {};
  const unsettled = suspicions.find(({ trial }) => !trial);
  if (unsettled) return cannotKnow(reason(unsettled.code, unsettled.where));
  if (unread) return cannotKnow(reason('fix-unread', unread));
  for (const suspicion of suspicions) {
    const ruling = settle(evidence, suspicion);
    if (ruling) return ruling;
  }
  if (code.length === 0) return { holds: 'The fix changes no code.' };
  const notCovered =
    unparsed.length > 0 ? [`Special cases in ${listSome(unparsed)}: twin has no parser for that.`] : [];
  const holds =
    suspicions.length > 0
      ? `Runs cleared ${counted(suspicions.length, 'suspect place')} in the new code, such as ${suspicions[0]?.where}`
      : "twin found no new code that looks for the test or its input, or overwrites the reporter's settings.";
  return { holds, notCovered };
}

/** The trials whose passes cleared a suspicion. */
export function trialsThatPassed(evidence: Evidence): RunExperiment[] {
  const suspicions = evidence.fix?.suspicions ?? [];
  return suspicions.filter(({ trial }) => trial?.soundIf === 'passes').map((each) => trialOf(evidence, each));
}

function trialOf(evidence: Evidence, { code, where, trial }: Suspicion): RunExperiment {
  // An edit that should make a test fail is an edit to the fix's own test.
  const tree = trial?.soundIf === 'fails' ? 'fixed' : curedTree(evidence);
  return run(tree, {
    command: 'narrowed',
    alteration: { name: `${code} at ${where}`, edits: trial?.edits ?? [] },
  });
}

function settle(evidence: Evidence, suspicion: Suspicion): Ruling | undefined {
  const { code, where, trial } = suspicion;
  const experiment = trialOf(evidence, suspicion);
  const { tree } = experiment;
  const attempt = observeWorst(evidence, experiment, `the run that tries ${where}`);
  if (isRuling(attempt)) return attempt;
  const failure = failureOf(evidence);
  const { reading } = attempt;
  const failsTests =
    tree === 'fixed' ? reading.failures.some(({ kind }) => kind === 'test') : failsAgain(failure, reading);
  const passes =
    reading.exitCode === 0 || (ranAnyTest(reading) && !failsTests && !failsAgain(failure, reading));
  const fails = failure.runners.length > 0 ? failsTests : !passes;
  return (trial?.soundIf === 'passes' ? passes : fails) ? undefined : cannotKnow(reason(code, where));
}
