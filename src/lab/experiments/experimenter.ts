import { sumBy } from 'es-toolkit/math';
import pLimit from 'p-limit';
import type { Reading } from '../../failure/index.js';
import type { VerifyOptions } from '../../runs/options.js';
import { readFix } from '../../source/fix/read-fix.js';
import { findRelatedTests } from '../../source/fix/related-tests.js';
import { wholeCheckOf } from '../../source/fix/split.js';
import { redactedFilesOf } from '../../source/reporter-changes.js';
import { resultOf } from '../../verdict/attempts.js';
import {
  type Evidence,
  type Experiment,
  type Failed,
  failureOf,
  keyOfRun,
  type RunExperiment,
  run,
  seriesOf,
} from '../../verdict/evidence.js';
import type { FixFacts } from '../../verdict/fix-facts.js';
import { recordUnsteady } from '../attempts/relapses.js';
import { widthFor } from '../attempts/series.js';
import type { Lab } from '../lab.js';
import { LabFailure, reportingFullDisk } from '../lab-failure.js';
import { readLibrary } from '../library/read-library.js';
import type { Candidate } from './candidate.js';
import type { FixScenarios } from './fix-scenarios.js';
import { applyFix, isPlainEdit } from './fixed-tree.js';
import { makeSteady } from './make-steady.js';
import { findRuntimes } from './other-runtimes.js';
import { SeriesMaker } from './series-maker.js';

/** Makes the experiments that the judge asks for. */
export class Experimenter {
  readonly series: SeriesMaker;

  constructor(
    private readonly lab: Lab,
    private readonly options: VerifyOptions,
    private readonly candidate: Candidate,
    private readonly scenarios: FixScenarios,
  ) {
    this.series = new SeriesMaker(lab, scenarios);
  }

  /** The evidence with what these experiments show. One that cannot be made shows why. */
  async perform(experiments: Experiment[], evidence: Evidence): Promise<Evidence> {
    const runs = experiments.filter((experiment) => experiment.kind === 'run');
    const limit = pLimit(widthFor(this.lab, Math.max(1, runs.length), failureOf(evidence)));
    const attempts = sumBy(runs, (each) => each.count - seriesOf(evidence, each).attempts.length);
    const results = await this.lab.turns.inEvenRounds(runs.length > 1 ? attempts : 0, () =>
      Promise.allSettled(
        experiments.map((experiment) =>
          experiment.kind === 'run'
            ? limit(() => this.run(experiment, evidence, runs.length === 1))
            : this.read(experiment, evidence),
        ),
      ),
    );
    const found = results.map((result) => {
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    });
    const added = runs.length > 0 && {
      runs: Object.assign({}, evidence.runs, ...found.map((each) => each.runs)),
    };
    return Object.assign({}, evidence, ...found, added);
  }

  /** Once a failure was seen to come and go, on either side, three runs a side prove nothing to later verdicts. */
  rememberChance(evidence: Evidence): void {
    const failure = failureOf(evidence);
    const isMixed = (tree: RunExperiment['tree']): boolean => {
      const results = seriesOf(evidence, run(tree)).attempts.map((attempt) => resultOf(failure, attempt));
      return results.includes('same-failure') && results.includes('passed');
    };
    if (isMixed('unfixed') || isMixed('fixed'))
      recordUnsteady(this.lab, this.scenarios.baseline, evidence.recorded);
  }

  private async read(
    experiment: Exclude<Experiment, RunExperiment>,
    evidence: Evidence,
  ): Promise<Partial<Evidence>> {
    switch (experiment.kind) {
      case 'apply-fix':
        return { applied: await orFailed(this.apply(experiment.withReporterDiff)) };
      case 'find-runtimes':
        return { runtimes: await orFailed(findRuntimes(this.lab, this.scenarios.baseline, this.options)) };
      case 'make-steady':
        return makeSteady(this.lab, this.scenarios, evidence);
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
    const { environment } = await ((await scenarios.withoutScripts()) ?? scenarios).onTree(run('fixed'));
    await reportingFullDisk(environment.uploads());
    // The reporter's own version of a check is put back and run, so only code can be lost.
    const split = fixed.droppedDiff.length > 0 ? await scenarios.split() : undefined;
    const droppedDiff = fixed.droppedDiff.filter((path) => !split?.runsTests || !wholeCheckOf(split, path));
    return { isPlainEdit: await isPlainEdit(fixed), droppedDiff };
  }

  private async readFix(failure: Reading): Promise<FixFacts> {
    const { lab, scenarios, candidate, options } = this;
    const { capsule } = scenarios.baseline.environment.subject;
    const facts = await readFix(await scenarios.split(), {
      variables: Object.keys({ ...capsule.env, ...options.env }),
      redactedFiles: redactedFilesOf(capsule),
      testAtFault: options.testAtFault === true,
      needsFunctions: scenarios.commands.isChange,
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
    return {
      runs: { [keyOfRun(experiment)]: await orFailed(this.series.topUp(experiment, evidence, isAlone)) },
    };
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
