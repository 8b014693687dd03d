import pLimit from 'p-limit';
import type { Reading } from '../../failure/index.js';
import { budgetMsOf, type VerifyOptions } from '../../runs/options.js';
import { readFix } from '../../source/fix/read-fix.js';
import { findRelatedTests } from '../../source/fix/related-tests.js';
import { wholeCheckOf } from '../../source/fix/split.js';
import { redactedFilesOf } from '../../source/reporter-changes.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import {
  type Evidence,
  type Experiment,
  type Failed,
  failureOf,
  keyOfRun,
  type RunExperiment,
  run,
  type Series,
  seriesOf,
} from '../../verdict/evidence.js';
import type { FixFacts } from '../../verdict/fix-facts.js';
import { isBudgeted } from '../../verdict/ruling.js';
import { wasCutOffline } from '../attempts/attempt.js';
import { withFreshDownloads, withKnownDownloads } from '../attempts/caches.js';
import { recall, remember } from '../attempts/remembered.js';
import type { Scenario } from '../attempts/scenario.js';
import { runSeries, widthFor } from '../attempts/series.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { readLibrary } from '../library/read-library.js';
import type { Candidate } from './candidate.js';
import { withTestNames } from './commands.js';
import type { FixScenarios } from './fix-scenarios.js';
import { applyFix, isPlainEdit } from './fixed-tree.js';
import { labelOf } from './labels.js';

/** Makes the experiments that the judge asks for. */
export class Experimenter {
  private budgetMs: number;

  constructor(
    private readonly lab: Lab,
    private readonly options: VerifyOptions,
    private readonly candidate: Candidate,
    private readonly scenarios: FixScenarios,
  ) {
    this.budgetMs = budgetMsOf(options);
  }

  /** The evidence with what these experiments show. One that cannot be made shows why. */
  async perform(experiments: Experiment[], evidence: Evidence): Promise<Evidence> {
    const runs = experiments.filter((experiment) => experiment.kind === 'run');
    const limit = pLimit(widthFor(this.lab, Math.max(1, runs.length), failureOf(evidence)));
    const results = await Promise.allSettled(
      experiments.map((experiment) =>
        experiment.kind === 'run'
          ? limit(() => this.run(experiment, evidence, runs.length === 1))
          : this.read(experiment, evidence),
      ),
    );
    const found = results.map((result) => {
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    });
    return Object.assign({}, evidence, ...found, {
      runs: Object.assign({}, evidence.runs, ...found.map(({ runs }) => runs)),
    });
  }

  private async read(
    experiment: Exclude<Experiment, RunExperiment>,
    evidence: Evidence,
  ): Promise<Partial<Evidence>> {
    switch (experiment.kind) {
      case 'apply-fix':
        return { applied: await orFailed(this.apply(experiment.withReporterDiff)) };
      case 'read-fix':
        return { fix: await this.readFix(failureOf(evidence)) };
      case 'find-related':
        return { related: await findRelatedTests(await this.scenarios.split()) };
    }
  }

  private async apply(withReporterDiff: boolean): Promise<NonNullable<Evidence['applied']>> {
    const { lab, scenarios, candidate } = this;
    const fixed = await applyFix(lab, scenarios.baseline.environment.subject, candidate, withReporterDiff);
    scenarios.useFix(fixed);
    await scenarios.onTree(run('fixed'));
    // The reporter's own version of a check is put back and run, so only code can be lost.
    const split = fixed.droppedDiff.length > 0 ? await scenarios.split() : undefined;
    const droppedDiff = fixed.droppedDiff.filter((path) => !split?.runsTests || !wholeCheckOf(split, path));
    return { isPlainEdit: isPlainEdit(fixed), droppedDiff };
  }

  private async readFix(failure: Reading): Promise<FixFacts> {
    const { lab, scenarios, candidate, options } = this;
    const { capsule } = scenarios.baseline.environment.subject;
    const facts = await readFix(await scenarios.split(), {
      variables: Object.keys({ ...capsule.env, ...options.env }),
      redactedFiles: redactedFilesOf(capsule),
      testAtFault: options.testAtFault === true,
    });
    if (candidate.kind !== 'package') return facts;
    const sides = { before: scenarios.baseline, after: await scenarios.onTree(run('fixed')) };
    return {
      ...facts,
      code: [candidate.library.name],
      ...(await readLibrary(lab, candidate.library, sides, failure)),
    };
  }

  private async run(
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Partial<Evidence>> {
    return { runs: { [keyOfRun(experiment)]: await orFailed(this.topUp(experiment, evidence, isAlone)) } };
  }

  /** Adds attempts until there are as many as were asked for. Runs without the fix are remembered. */
  private async topUp(experiment: RunExperiment, evidence: Evidence, isAlone: boolean): Promise<Series> {
    const planned = await this.scenarios.scenarioOf(experiment, evidence);
    const scenario = experiment.command === 'wider' ? await withKnownDownloads(this.lab, planned) : planned;
    const isWithoutFix = experiment.tree === 'unfixed' || experiment.tree === 'commit';
    const known = seriesOf(evidence, experiment);
    const earlier =
      known.attempts.length === 0 && isWithoutFix ? await recall(this.lab, scenario) : known.attempts;
    const count = experiment.count - earlier.length;
    if (count <= 0) return { attempts: earlier, cached: true };
    const made = await this.runWithDownloads(scenario, { ...experiment, count }, evidence, isAlone);
    if (isWithoutFix) await remember(made.scenario, made.attempts);
    const relapses =
      keyOfRun(experiment) === keyOfRun(run('fixed')) ? await this.earlierFailures(made, evidence) : [];
    return {
      attempts: [...earlier, ...made.attempts, ...relapses],
      crowded: [...(known.crowded ?? []), ...made.crowded],
      cached: false,
    };
  }

  /** Asking again must not wash out a failure with the fix, so those are remembered. Its passes never are. */
  private async earlierFailures(
    { scenario, attempts }: { scenario: Scenario; attempts: Attempt[] },
    evidence: Evidence,
  ): Promise<Attempt[]> {
    const recurs = (attempt: Attempt): boolean => resultOf(failureOf(evidence), attempt) === 'same-failure';
    await remember(scenario, attempts.filter(recurs));
    return attempts.some(recurs) ? [] : (await recall(this.lab, scenario)).filter(recurs).slice(0, 1);
  }

  /** A fix or a wider command can change what the command downloads for itself, a version in `pom.xml` for one. */
  private async runWithDownloads(
    start: Scenario,
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Required<Omit<Series, 'cached'>> & { scenario: Scenario }> {
    const failure = failureOf(evidence);
    const runOn = async (scenario: Scenario): ReturnType<Experimenter['runWithDownloads']> => {
      const { count, nameOne } = experiment;
      const budgeted = isBudgeted(evidence, experiment);
      const [leftMs, started] = [this.budgetMs, performance.now()];
      const series = await runSeries(
        this.lab,
        budgeted ? { ...scenario, limitMs: Math.max(1, leftMs) } : scenario,
        {
          ...{ count, failure, label: labelOf(experiment, evidence), live: isAlone },
          last: nameOne && count > 1 ? withTestNames(scenario, failure) : undefined,
        },
      );
      // Runs side by side spend the same seconds.
      if (budgeted) this.budgetMs = Math.min(this.budgetMs, leftMs - (performance.now() - started));
      return { ...series, scenario };
    };
    const offline = await runOn(start);
    const isFix = keyOfRun(experiment) === keyOfRun(run('fixed'));
    const lacksDownloads = offline.attempts.every(
      (attempt) => wasCutOffline(attempt) && resultOf(failure, attempt) === 'different-failure',
    );
    const downloaded =
      lacksDownloads && (isFix || experiment.command === 'wider' || experiment.tree === 'original-checks')
        ? await withFreshDownloads(this.lab, start)
        : null;
    if (downloaded && isFix) this.scenarios.useForFix(downloaded);
    return downloaded ? runOn(downloaded) : offline;
  }
}

async function orFailed<T>(work: Promise<T>): Promise<T | Failed> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof LabFailure) return { failed: error.reason };
    throw error;
  }
}
