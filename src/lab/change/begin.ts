import type { Capsule } from '../../capsule/schema.js';
import { compareReadings, idOf, isFromRunner, readRun } from '../../failure/index.js';
import type { ChangeOptions } from '../../runs/options.js';
import type { Snapshot } from '../../source/snapshot.js';
import { type Attempt, cutShort, resultOf } from '../../verdict/attempts.js';
import type { Target } from '../../verdict/change/survey.js';
import { type Evidence, keyOfRun, type RunExperiment, run, seriesOf } from '../../verdict/evidence.js';
import { focused } from '../attempts/attempt.js';
import { withKnownCompileCache, withKnownDownloads } from '../attempts/caches.js';
import { recall, remember } from '../attempts/remembered.js';
import { scenarioFor, scenarioKey, withConditions } from '../attempts/scenario.js';
import { baselineOf } from '../baseline/baseline.js';
import { recallOrFindFailure, runWithDownloads } from '../baseline/find.js';
import { type Experiments, experimentsOn, questionOf } from '../experiments/begin.js';
import { Experimenter } from '../experiments/experimenter.js';
import { FixScenarios } from '../experiments/fix-scenarios.js';
import { BASELINE_SEARCH } from '../experiments/make-steady.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';

export interface Change {
  /** It describes the machine and the command, and records no failure. */
  capsule: Capsule;
  base: Snapshot;
  changed: Snapshot;
}

/** Runs the project's tests at the base. That run is remembered, and its caches serve every later edit. */
export async function beginSurvey(
  lab: Lab,
  { capsule, base, changed }: Change,
  options: ChangeOptions,
): Promise<Experiments> {
  const plain = await scenarioFor(lab, { capsule, snapshot: base, captured: base, anchor: base });
  const start = await withKnownDownloads(lab, withConditions(plain, { tests: undefined }));
  const known = baselineOf(await withKnownCompileCache(lab, start), null, await recall(lab, start));
  const search = { label: 'tests at the base', count: 1 };
  const { scenario, attempts } =
    known.attempts.length > 0 ? known : await runWithDownloads(lab, known, search);
  const last = attempts.slice(-1);
  const [attempt] = last;
  if (!attempt || attempt.report.timedOut) {
    const { code, message } = cutShort(last, 'the run of the tests at the base');
    throw new LabFailure(code, message);
  }
  const evidence: Evidence = {
    question: {
      ...(await questionOf(options)),
      tests: options.tests,
      isCommandGiven: options.command !== undefined,
    },
    // Nothing is recorded yet, so no run can be taken for the failure.
    recorded: readRun({ exitCode: 0, output: '' }),
    start: { isIncomplete: false, fixLacksDiff: false, unusual: [], hasUnusualZone: false },
    runs: { [keyOfRun(run('unfixed'))]: { attempts: last } },
  };
  const scenarios = new FixScenarios(
    lab,
    scenario,
    { reading: attempt.reading, durationMs: attempt.report.durationMs },
    { isChange: true },
  );
  return {
    evidence,
    scenarios,
    experimenter: new Experimenter(lab, options, { kind: 'tree', snapshot: changed }, scenarios),
  };
}

/** Takes the run that shows the target for a reporter's, and starts the judge's own experiments from it. */
export async function beginJudging(
  lab: Lab,
  { changed }: Change,
  options: ChangeOptions,
  { evidence, scenarios }: Experiments,
  { shownBy, tests, suite }: Target,
): Promise<Experiments> {
  const shown = seriesOf(evidence, shownBy).attempts;
  const names = tests && [...new Set(tests.map(idOf))];
  const [atBase] = seriesOf(evidence, run('unfixed')).attempts;
  const lasting =
    (names && shownBy.tree !== 'unfixed' && atBase?.reading.failures.filter((each) => !isFromRunner(each))) ||
    [];
  const focus = { tests: names, excused: lasting.length > 0 ? lasting : undefined };
  const start = withConditions(await scenarios.scenarioOf(shownBy, evidence), focus);
  const attempts = shown.map((attempt) => focused(attempt, focus));
  if ((await recall(lab, start)).length === 0) await remember(start, attempts);
  const recorded =
    (attempts.findLast(({ report }) => report.outcome === 'fail') ?? attempts.at(-1))?.reading ??
    evidence.recorded;
  const baseline =
    lab.options.cache === false
      ? baselineOf(start, recorded, attempts)
      : await recallOrFindFailure(lab, start, recorded, BASELINE_SEARCH);
  const judging = await experimentsOn(
    lab,
    options,
    { kind: 'tree', snapshot: changed },
    {
      ...{ baseline, recorded, suiteArgv: scenarios.baseline.conditions.argv },
      start: { isIncomplete: false, fixLacksDiff: false },
    },
  );

  // The fixed tree is built already, and may have had its attempts.
  const whole = await scenarios.onTree(run('fixed'));
  const fixed = { ...whole, conditions: judging.scenarios.baseline.conditions };
  judging.scenarios.useForFix(fixed);
  const isOneRun =
    scenarioKey(withConditions(fixed, { tests: undefined, excused: undefined })) === scenarioKey(whole);
  const attemptsOf = (experiment: RunExperiment): Attempt[] =>
    judging.evidence.trigger ? [] : seriesOf(evidence, experiment).attempts;
  const own = attemptsOf({ ...shownBy, tree: 'fixed' });
  const inSuite = attemptsOf(run('fixed'));
  // A pass of the whole suite is one of these tests' attempts too, unless it leaves a doubt that they ran.
  const showsPass = (each: Attempt): boolean =>
    resultOf(recorded, each) === 'passed' &&
    !compareReadings(recorded, focused(each, focus).reading, { sameTests: true }).hollow;
  const passes = inSuite.filter((each) => !own.includes(each) && showsPass(each));
  const lacking = Math.max(0, evidence.question.attempts - own.length);
  const made = (own.length > 0 ? [...own, ...passes.slice(0, lacking)] : isOneRun ? inSuite : []).map(
    (each) => focused(each, focus),
  );
  // All but the first were made ahead of time, and have yet to pass the rule on crowding.
  if (made.length <= evidence.question.attempts)
    judging.experimenter.series.adopt(withConditions(fixed, judging.scenarios.held), made.splice(1));
  const runs = {
    ...judging.evidence.runs,
    ...(made.length > 0 && { [keyOfRun(run('fixed'))]: { attempts: made } }),
  };
  return { ...judging, evidence: { ...judging.evidence, suite, runs } };
}
