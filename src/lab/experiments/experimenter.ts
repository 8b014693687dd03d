import pLimit from 'p-limit';
import { printedSeeds } from '../../factors/seed.js';
import { type Reading, ranAnyTest } from '../../failure/index.js';
import type { VerifyOptions } from '../../runs/options.js';
import { readFix } from '../../source/fix/read-fix.js';
import { findRelatedTests } from '../../source/fix/related-tests.js';
import { wholeCheckOf } from '../../source/fix/split.js';
import { redactedFilesOf } from '../../source/reporter-changes.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import { showsFailure } from '../../verdict/chance.js';
import {
  type Evidence,
  type Experiment,
  type Failed,
  failureOf,
  isElsewhere,
  isUnsteady,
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
import { recordRelapse, recordUnsteady, relapseOf } from '../attempts/relapses.js';
import { recall, remember } from '../attempts/remembered.js';
import { sample, usualMsOf } from '../attempts/sample.js';
import { type Scenario, scenarioKey } from '../attempts/scenario.js';
import { runSeries, speaksOfTime, widthFor } from '../attempts/series.js';
import { withSeeds } from '../baseline/seeds.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { readLibrary } from '../library/read-library.js';
import type { Candidate } from './candidate.js';
import { withTestNames } from './commands.js';
import type { FixScenarios } from './fix-scenarios.js';
import { applyFix, isPlainEdit } from './fixed-tree.js';
import { labelOf } from './labels.js';
import { makeSteady } from './make-steady.js';
import { findRuntimes } from './other-runtimes.js';
import { maySkipScripts, SCRIPTS_SKIPPED } from './without-scripts.js';

/** Makes the experiments that the judge asks for. */
export class Experimenter {
  private readonly made = new Map<string, Promise<Series>>();
  private needsScripts = false;

  constructor(
    private readonly lab: Lab,
    private readonly options: VerifyOptions,
    private readonly candidate: Candidate,
    private readonly scenarios: FixScenarios,
  ) {}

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
    if (runs.length > 1 && this.scenarios.commands.isChange)
      found.push(
        ...(await this.rerunCrowded(runs, Object.assign({}, ...found.map((each) => each.runs)), evidence)),
      );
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

  /** Whole suites side by side can time a test out, which the change must not be blamed for. */
  private async rerunCrowded(
    experiments: RunExperiment[],
    runs: Evidence['runs'],
    evidence: Evidence,
  ): Promise<Partial<Evidence>[]> {
    const crowded = experiments.filter(
      (each) =>
        ['fixed', 'original-checks'].includes(each.tree) &&
        seriesOf({ ...evidence, runs }, each).attempts.some(({ reading }) => wasCutShort(reading)),
    );
    if (crowded.length === 0) return [];
    this.lab.journal.note('A test timed out while other runs went on, so its run was repeated alone.');
    this.made.clear();
    const found: Partial<Evidence>[] = [];
    for (const each of crowded) found.push(await this.run(each, evidence, true));
    return found;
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
    await ((await scenarios.withoutScripts()) ?? scenarios).onTree(run('fixed'));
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
    return { runs: { [keyOfRun(experiment)]: await orFailed(this.topUp(experiment, evidence, isAlone)) } };
  }

  /** Adds attempts until there are as many as were asked for. Runs without the fix are remembered. */
  private async topUp(experiment: RunExperiment, evidence: Evidence, isAlone: boolean): Promise<Series> {
    const quick = await this.withoutScripts(experiment, evidence, isAlone);
    if (quick) return quick;
    const planned = await this.scenarios.scenarioOf(experiment, evidence);
    const scenario = experiment.command === 'wider' ? await withKnownDownloads(this.lab, planned) : planned;
    const known = seriesOf(evidence, experiment);
    // Where twin cannot narrow a command, or a change has no code, two experiments are one run.
    const same =
      this.scenarios.commands.isChange && known.attempts.length === 0 && this.made.get(scenarioKey(scenario));
    if (same) return same;
    const series = this.make(scenario, known, experiment, evidence, isAlone);
    this.made.set(scenarioKey(scenario), series);
    return series;
  }

  /** Where no run passes, that may be for want of the scripts, and they must run after all. */
  private async withoutScripts(
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Series | undefined> {
    const isAllowed = maySkipScripts(experiment) && !evidence.trigger && !this.needsScripts;
    const scenarios = isAllowed && (await this.scenarios.withoutScripts());
    if (!scenarios) return undefined;
    const scenario = await scenarios.scenarioOf(experiment, evidence);
    const series = await this.make(scenario, seriesOf(evidence, experiment), experiment, evidence, isAlone);
    if (!series.attempts.some(({ report }) => report.outcome === 'pass')) {
      this.needsScripts = true;
      return undefined;
    }
    this.lab.journal.note(SCRIPTS_SKIPPED);
    return series;
  }

  private async make(
    scenario: Scenario,
    known: Series,
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Series> {
    const isWithoutFix = ['unfixed', 'commit', 'new-checks'].includes(experiment.tree);
    const recalls = experiment.isSample || (isWithoutFix && known.attempts.length === 0);
    const recent = recalls ? await recall(this.lab, scenario) : [];
    const earlier = recent.length > known.attempts.length ? recent : known.attempts;
    const count = experiment.count - earlier.length;
    if (count <= 0) return { attempts: earlier, cached: true };
    if (experiment.isSample) {
      const attempts = await sample(this.lab, scenario, {
        ...{ label: labelOf(experiment, evidence), failure: failureOf(evidence), earlier },
        usualMs: usualMsOf(seriesOf(evidence, run('unfixed')).attempts),
        wanted: ({ length }) => experiment.count - length,
      });
      const relapses = this.relapses(scenario, attempts, experiment, evidence);
      return {
        ...known,
        attempts: [...attempts, ...relapses],
        cached: false,
        isOverBudget: attempts.length < experiment.count,
      };
    }
    const made = await this.runWithDownloads(scenario, { ...experiment, count }, evidence, isAlone);
    const hasRecurred = made.attempts.some((attempt) => showsFailure(failureOf(evidence), attempt));
    const relapses = this.relapses(made.scenario, made.attempts, experiment, evidence);
    const isOfChance = hasRecurred || relapses.length > 0 || isUnsteady(evidence);
    const before =
      !isWithoutFix && isOfChance && earlier.length === 0 ? await recall(this.lab, made.scenario) : [];
    if (isWithoutFix || isOfChance) await remember(made.scenario, made.attempts);
    const isKnown = before.some((attempt) => showsFailure(failureOf(evidence), attempt));
    return {
      attempts: [...earlier, ...made.attempts, ...(isKnown ? before : relapses)],
      crowded: [...(known.crowded ?? []), ...made.crowded],
      cached: false,
    };
  }

  /** Asking again must not wash out a failure of fixed code: records one of these runs, or else gives an older one. */
  private relapses(
    scenario: Scenario,
    attempts: Attempt[],
    experiment: RunExperiment,
    evidence: Evidence,
  ): Attempt[] {
    const { tree, command, conditions } = experiment;
    const hasFixedCode = ['fixed', 'original-checks', 'original-settings'].includes(tree);
    if (!hasFixedCode || command === 'wider' || experiment.runtime || isElsewhere(conditions)) return [];
    const recurs = (attempt: Attempt): boolean => showsFailure(failureOf(evidence), attempt);
    const relapse = attempts.find(recurs);
    if (!relapse) return [relapseOf(this.lab, scenario) ?? []].flat().filter(recurs);
    recordRelapse(this.lab, scenario, relapse);
    return [];
  }

  /** A fix or a wider command can change what the command downloads for itself, a version in `pom.xml` for one. */
  private async runWithDownloads(
    start: Scenario,
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Required<Pick<Series, 'attempts' | 'crowded'>> & { scenario: Scenario }> {
    const failure = failureOf(evidence);
    const isFix = keyOfRun(experiment) === keyOfRun(run('fixed'));
    const runOn = async (scenario: Scenario): ReturnType<Experimenter['runWithDownloads']> => {
      const { count, nameOne } = experiment;
      const named = nameOne ? withTestNames(scenario, failure) : scenario;
      // A fix must pass in the reporter's very order too.
      const seeds = isFix && !evidence.trigger ? printedSeeds(scenario.environment.subject.capsule) : {};
      const last = Object.keys(seeds).length > 0 ? withSeeds(named, seeds) : named;
      const plan = {
        count,
        failure,
        label: labelOf(experiment, evidence),
        live: isAlone,
        last: count > 1 ? last : undefined,
      };
      const { budget } = this.lab;
      const series = isBudgeted(evidence, experiment)
        ? budget.spend(() => runSeries(this.lab, { ...scenario, limitMs: Math.max(1, budget.leftMs) }, plan))
        : runSeries(this.lab, scenario, plan);
      return { ...(await series), scenario };
    };
    const offline = await runOn(start);
    const lacksDownloads = offline.attempts.every(
      (attempt) =>
        wasCutOffline(attempt) &&
        !(this.scenarios.commands.isChange && ranAnyTest(attempt.reading)) &&
        resultOf(failure, attempt) === 'different-failure',
    );
    const downloaded =
      lacksDownloads &&
      !start.environment.subject.skipsScripts &&
      (isFix || experiment.runtime || experiment.command === 'wider' || experiment.tree === 'original-checks')
        ? await withFreshDownloads(this.lab, start)
        : null;
    if (downloaded && isFix) this.scenarios.useForFix(downloaded);
    return downloaded ? runOn(downloaded) : offline;
  }
}

function wasCutShort(reading: Reading): boolean {
  return speaksOfTime(reading) || reading.keyLines.some((line) => line.includes('SIGTERM'));
}

async function orFailed<T>(work: Promise<T>): Promise<T | Failed> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof LabFailure) return { failed: error.reason };
    throw error;
  }
}
