import type { Capsule } from '../../capsule/schema.js';
import type { Reading } from '../../failure/index.js';
import { attemptsOf, type VerifyOptions } from '../../runs/options.js';
import { chainedIn } from '../../syntax/shell.js';
import { type Evidence, failureOf, type Question, type Start } from '../../verdict/evidence.js';
import { wasUnsteady } from '../attempts/relapses.js';
import { machinePlanOf, scenarioFor, withConditions } from '../attempts/scenario.js';
import { widthFor } from '../attempts/series.js';
import { type Baseline, isSteady } from '../baseline/baseline.js';
import { recallOrFindFailure } from '../baseline/find.js';
import type { Subject } from '../environment/build.js';
import type { Lab } from '../lab.js';
import { type Candidate, readCandidate } from './candidate.js';
import { Experimenter } from './experimenter.js';
import { FixScenarios, NOTHING_HELD } from './fix-scenarios.js';
import { lacksReporterDiff } from './fixed-tree.js';
import { BASELINE_SEARCH, evidenceFrom, heldIn } from './make-steady.js';
import { unusualIn } from './other-conditions.js';
import { findStart } from './start.js';

interface Beginning {
  recorded: Reading;
  /** Called once the source is found, before anything is built from it. */
  onSource(subject: Subject, candidate: Candidate): void;
}

/** The evidence so far, and the means to get more. */
export interface Experiments {
  evidence: Evidence;
  experimenter: Experimenter;
  scenarios: FixScenarios;
}

interface FirstRuns {
  baseline: Baseline;
  recorded: Reading;
  start: Pick<Start, 'base' | 'isIncomplete' | 'fixLacksDiff'>;
  /** The project's tests, where the baseline runs only a part of them. */
  suiteArgv?: string[];
  maySkipScripts?: boolean;
}

/** Finds the source, runs it without the fix, and gives that first evidence with the means to get more. */
export async function beginExperiments(
  lab: Lab,
  capsule: Capsule,
  options: VerifyOptions,
  { recorded, onSource }: Beginning,
): Promise<Experiments> {
  const candidate = await readCandidate(lab, capsule, options.fix);
  const { subject, isIncomplete } = await findStart(lab, capsule, candidate, options.base);
  onSource(subject, candidate);

  const baseline = await recallOrFindFailure(lab, await scenarioFor(lab, subject), recorded, BASELINE_SEARCH);
  if (isSteady(baseline) && baseline.scenario.environment.servesFixes)
    await lab.forks.expect(
      (await machinePlanOf(lab, baseline.scenario)).fork,
      widthFor(lab, attemptsOf(options), recorded),
    );
  const start = {
    base: options.base === undefined ? undefined : subject.anchor.commit,
    isIncomplete,
    fixLacksDiff: await lacksReporterDiff(lab, subject, candidate),
  };
  return experimentsOn(lab, options, candidate, { baseline, recorded, start, maySkipScripts: true });
}

export async function experimentsOn(
  lab: Lab,
  options: VerifyOptions,
  candidate: Candidate,
  { baseline, recorded, start, suiteArgv, maySkipScripts }: FirstRuns,
): Promise<Experiments> {
  const { scenario, attempts } = baseline;
  const evidence: Evidence = {
    question: await questionOf(options),
    ...evidenceFrom(baseline, recorded),
    start: {
      ...start,
      ...unusualIn(scenario.conditions, Object.keys(options.env ?? {})),
      wasUnsteady: wasUnsteady(lab, scenario, recorded),
    },
  };
  const failure = { reading: failureOf(evidence), durationMs: attempts[0]?.report.durationMs ?? 0 };
  const scenarios = new FixScenarios(lab, withConditions(scenario, NOTHING_HELD), failure, {
    also: options.also,
    suiteArgv,
    maySkipScripts: maySkipScripts && isSteady(baseline),
  });
  scenarios.held = heldIn(baseline);
  return { evidence, scenarios, experimenter: new Experimenter(lab, options, candidate, scenarios) };
}

export async function questionOf(options: VerifyOptions): Promise<Question> {
  const { also, related, testAtFault = false } = options;
  const wider: Question['wider'] = also
    ? { kind: 'also', stages: (await chainedIn(also)).length }
    : { kind: related === false ? 'none' : 'related' };
  const checksRuntimes = options.across || Boolean(options.runtimes?.length);
  return { attempts: attemptsOf(options), testAtFault, wider, ...(checksRuntimes && { checksRuntimes }) };
}
