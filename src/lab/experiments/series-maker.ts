import { printedSeeds } from '../../factors/seed.js';
import { ranAnyTest } from '../../failure/index.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import { showsFailure } from '../../verdict/chance.js';
import {
  type Evidence,
  failureOf,
  isElsewhere,
  isUnsteady,
  keyOfRun,
  type RunExperiment,
  run,
  type Series,
  seriesOf,
} from '../../verdict/evidence.js';
import { isBudgeted } from '../../verdict/ruling.js';
import { wasCutOffline } from '../attempts/attempt.js';
import { withFreshDownloads, withKnownDownloads } from '../attempts/caches.js';
import { runWithQuickRepeats } from '../attempts/quick-repeats.js';
import { recordRelapse, relapseOf } from '../attempts/relapses.js';
import { recall, remember } from '../attempts/remembered.js';
import { sample, usualMsOf } from '../attempts/sample.js';
import { type Scenario, scenarioKey } from '../attempts/scenario.js';
import { runSeries } from '../attempts/series.js';
import { withSeeds } from '../baseline/seeds.js';
import type { Lab } from '../lab.js';
import { withTestNames } from './commands.js';
import type { FixScenarios } from './fix-scenarios.js';
import { labelOf } from './labels.js';
import { maySkipScripts, SCRIPTS_SKIPPED } from './without-scripts.js';

/** Makes the runs of an experiment, or takes them from what is known. */
export class SeriesMaker {
  /** By scenario. Where twin cannot narrow a command, or a change has no code, two experiments are one run. */
  private readonly surveyed = new Map<string, Promise<Series>[]>();
  private readonly adopted = new Map<string, Attempt[]>();
  private needsScripts = false;

  constructor(
    private readonly lab: Lab,
    private readonly scenarios: FixScenarios,
  ) {}

  /** Takes these for the next attempts of this scenario. They are weighed like any made beside others. */
  adopt(scenario: Scenario, attempts: Attempt[]): void {
    this.adopted.set(scenarioKey(scenario), attempts);
  }

  /** Adds attempts until there are as many as were asked for. Runs without the fix are remembered. */
  async topUp(experiment: RunExperiment, evidence: Evidence, isAlone: boolean): Promise<Series> {
    const quick = await this.withoutScripts(experiment, evidence, isAlone);
    if (quick) return quick;
    const planned = await this.scenarios.scenarioOf(experiment, evidence);
    const scenario = experiment.command === 'wider' ? await withKnownDownloads(this.lab, planned) : planned;
    const known = seriesOf(evidence, experiment);
    return this.scenarios.commands.isChange && known.attempts.length === 0 && !experiment.isSample
      ? this.survey(scenario, experiment, evidence, isAlone)
      : this.make(scenario, known, experiment, evidence, isAlone);
  }

  /** Each attempt is a series of its own, so that experiments which ask for more or fewer can share them. */
  private async survey(
    scenario: Scenario,
    experiment: RunExperiment,
    evidence: Evidence,
    isAlone: boolean,
  ): Promise<Series> {
    const key = scenarioKey(scenario);
    const isWhole =
      experiment.addsToWhole && key === scenarioKey(await this.scenarios.scenarioOf(run('fixed'), evidence));
    const count = experiment.count + (isWhole ? 1 : 0);
    const each = this.surveyed.get(key) ?? [];
    this.surveyed.set(key, each);
    while (each.length < count)
      each.push(
        this.make(scenario, { attempts: [] }, { ...experiment, count: 1 }, evidence, isAlone && count === 1),
      );
    await Promise.allSettled(each);
    const made = await Promise.all(each.slice(0, count));
    const crowded = made.flatMap((series) => series.crowded ?? []);
    if (crowded.length > 0)
      this.lab.journal.note('A test timed out while other runs went on, so its run was repeated alone.');
    return {
      attempts: made.flatMap(({ attempts }) => attempts),
      crowded,
      cached: made.every(({ cached }) => cached),
    };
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
        isSurvey: this.scenarios.commands.isChange,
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
    const runOn = async (scenario: Scenario): ReturnType<SeriesMaker['runWithDownloads']> => {
      const { count, nameOne } = experiment;
      const named = nameOne ? withTestNames(scenario, failure) : scenario;
      // A fix must pass in the reporter's very order too.
      const seeds = isFix && !evidence.trigger ? printedSeeds(scenario.environment.subject.capsule) : {};
      const last = Object.keys(seeds).length > 0 ? withSeeds(named, seeds) : named;
      const made = this.adopted.get(scenarioKey(scenario));
      this.adopted.delete(scenarioKey(scenario));
      const mayNameOnly =
        count === 1 && named !== scenario && !made?.length && (await this.failsWithNames(evidence));
      const plan = {
        ...{ count, failure, label: labelOf(experiment, evidence), live: isAlone },
        last: count > 1 ? last : mayNameOnly ? named : undefined,
        made,
        isSurvey: this.scenarios.commands.isChange,
      };
      const { budget } = this.lab;
      const series = isBudgeted(evidence, experiment)
        ? budget.spend(() => runSeries(this.lab, { ...scenario, limitMs: Math.max(1, budget.leftMs) }, plan))
        : (isFix && !evidence.trigger && !isUnsteady(evidence) ? runWithQuickRepeats : runSeries)(
            this.lab,
            scenario,
            plan,
          );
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

  /** A run that names its tests can stand for the command's own, if the failure shows in it just the same. */
  private async failsWithNames(evidence: Evidence): Promise<boolean> {
    const experiment = run('unfixed', { command: 'named' });
    const { attempts } = await this.topUp(experiment, evidence, false);
    return attempts.every((attempt) => resultOf(failureOf(evidence), attempt) === 'same-failure');
  }
}
