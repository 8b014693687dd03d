import type { Capsule } from '../../capsule/schema.js';
import type { Reading } from '../../failure/index.js';
import { attemptsOf, type VerifyOptions } from '../../runs/options.js';
import { chainedIn } from '../../syntax/shell.js';
import { resultOf } from '../../verdict/attempts.js';
import { type Evidence, failureOf, keyOfRun, type Question, run } from '../../verdict/evidence.js';
import { recallOrFindFailure } from '../attempts/baseline.js';
import { machinePlanOf, scenarioFor } from '../attempts/scenario.js';
import { widthFor } from '../attempts/series.js';
import type { Subject } from '../environment/build.js';
import type { Lab } from '../lab.js';
import { type Candidate, readCandidate } from './candidate.js';
import { Experimenter } from './experimenter.js';
import { FixScenarios } from './fix-scenarios.js';
import { lacksReporterDiff } from './fixed-tree.js';
import { unusualIn } from './other-conditions.js';
import { findStart } from './start.js';

interface Beginning {
  recorded: Reading;
  /** Called once the source is found, before anything is built from it. */
  onSource(subject: Subject, candidate: Candidate): void;
}

/** Finds the source, runs it without the fix, and gives that first evidence with the means to get more. */
export async function beginExperiments(
  lab: Lab,
  capsule: Capsule,
  options: VerifyOptions,
  { recorded, onSource }: Beginning,
): Promise<{ evidence: Evidence; experimenter: Experimenter }> {
  const atOnce = widthFor(lab, attemptsOf(options), recorded);
  const purpose = JSON.stringify([capsule.createdAt, capsule.command.argv, options.allowHost]);
  if (options.cache !== false) await lab.spares.startAsLastTime(purpose, atOnce);
  const candidate = await readCandidate(lab, capsule, options.fix);
  const { subject, isIncomplete } = await findStart(lab, capsule, candidate, options.base);
  onSource(subject, candidate);

  const search = { label: 'baseline', failure: recorded, count: 1 };
  const { scenario, attempts, cached } = await recallOrFindFailure(
    lab,
    await scenarioFor(lab, subject),
    search,
  );
  // Most fixes need the baseline's very layers.
  if (attempts.every((attempt) => resultOf(recorded, attempt) === 'same-failure'))
    await lab.spares.start(purpose, (await machinePlanOf(lab, scenario)).fork, atOnce);
  const evidence: Evidence = {
    question: await questionOf(options),
    recorded,
    start: {
      base: options.base === undefined ? undefined : subject.anchor.commit,
      isIncomplete,
      fixLacksDiff: await lacksReporterDiff(lab, subject, candidate),
      ...unusualIn(scenario.conditions, Object.keys(options.env ?? {})),
    },
    runs: { [keyOfRun(run('unfixed'))]: { attempts, cached } },
  };
  const failure = { reading: failureOf(evidence), durationMs: attempts[0]?.report.durationMs ?? 0 };
  const scenarios = new FixScenarios(lab, scenario, failure, options.also);
  return { evidence, experimenter: new Experimenter(lab, options, candidate, scenarios) };
}

async function questionOf(options: VerifyOptions): Promise<Question> {
  const { also, related, testAtFault = false } = options;
  const wider: Question['wider'] = also
    ? { kind: 'also', stages: (await chainedIn(also)).length }
    : { kind: related === false ? 'none' : 'related' };
  return { attempts: attemptsOf(options), testAtFault, wider };
}
