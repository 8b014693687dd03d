import type { Reading } from '../../failure/index.js';
import { newFilesRunBy } from '../../source/fix/command.js';
import { type SplitFix, splitFix } from '../../source/fix/split.js';
import { type Evidence, isUnsteady, type RunExperiment } from '../../verdict/evidence.js';
import type { Conditions } from '../attempts/conditions.js';
import { type Scenario, scenarioOn, withConditions } from '../attempts/scenario.js';
import type { Lab } from '../lab.js';
import {
  withFailingFilesAlone,
  withRelatedTests,
  withTestFilesAlone,
  withTestNames,
  withWiderCommand,
} from './commands.js';
import type { FixedTree } from './fixed-tree.js';
import { conditionsElsewhere } from './other-conditions.js';
import { onOtherRuntime } from './other-runtimes.js';
import { mixedTree } from './trees.js';
import { withoutScripts } from './without-scripts.js';

/** Below this, running fewer tests saves less than the risk that they need the rest of the command. */
const QUICK_MS = 3000;

export type Held = Pick<Conditions, 'seeds' | 'load'>;
export const NOTHING_HELD: Held = { seeds: {}, load: null };

interface Commands {
  also?: string | undefined;
  /** The project's tests, where the baseline runs only a part of them. */
  suiteArgv?: string[] | undefined;
  /** The baseline is a change's base, and no failure has been chosen yet. */
  isChange?: boolean;
  /** No tree of the fix has been built yet, so leaving out install scripts can save time. */
  maySkipScripts?: boolean;
}

/** Turns experiments into scenarios. Each tree is built once. */
export class FixScenarios {
  private readonly byTree = new Map<string, Promise<Scenario>>();
  /** The seeds and the load that make the failure steady. The baseline and the trees are without them. */
  held: Held = NOTHING_HELD;
  private scriptless: Promise<FixScenarios | null> | undefined;
  private fix: { tree: FixedTree; split?: Promise<SplitFix> } | undefined;

  constructor(
    private readonly lab: Lab,
    readonly baseline: Scenario,
    readonly failure: { reading: Reading; durationMs: number },
    readonly commands: Commands,
  ) {}

  useFix(tree: FixedTree): void {
    this.fix = { tree };
  }

  /** Runs of the fix, and of trees made from it, take these downloads from now on. */
  useForFix(scenario: Scenario): void {
    this.byTree.set('fixed', Promise.resolve(withConditions(scenario, NOTHING_HELD)));
  }

  /** The same scenarios without the project's install scripts, where the baseline does not need those. */
  withoutScripts(): Promise<FixScenarios | null> {
    const find = async (): Promise<FixScenarios | null> => {
      const fix = this.appliedFix();
      if (!this.commands.maySkipScripts || fix.tree.replacement) return null;
      const baseline = await withoutScripts(this.lab, this.baseline, this.failure, fix.tree.snapshot);
      return (
        baseline && Object.assign(new FixScenarios(this.lab, baseline, this.failure, this.commands), { fix })
      );
    };
    this.scriptless ??= find();
    return this.scriptless;
  }

  split(): Promise<SplitFix> {
    const fix = this.appliedFix();
    const { conditions, environment } = this.baseline;
    const trees = { before: fix.tree.before.tree, after: fix.tree.snapshot.tree };
    const { suiteArgv: argv = conditions.argv, isChange } = this.commands;
    const input = {
      ...trees,
      failure: this.failure.reading,
      argv,
      cwd: environment.subject.capsule.command.cwd,
    };
    fix.split ??= isChange
      ? newFilesRunBy(input).then((ownChecks) => splitFix({ ...input, ownChecks }))
      : splitFix(input);
    return fix.split;
  }

  async scenarioOf(experiment: RunExperiment, evidence: Evidence): Promise<Scenario> {
    const plain = await this.withCommand(await this.onTree(experiment), experiment, evidence);
    if (experiment.conditions === 'fresh') return plain;
    // Load is there to bring one failure about, and would fail other tests for no fault of the fix.
    const isOfFailure = experiment.conditions === 'reporter' && experiment.command !== 'wider';
    const scenario = withConditions(plain, isOfFailure ? this.held : { seeds: this.held.seeds });
    if (experiment.conditions === 'reporter') return scenario;
    const supplied = Object.keys(this.lab.options.env ?? {});
    return {
      ...scenario,
      conditions: conditionsElsewhere(scenario.conditions, experiment.conditions, supplied),
    };
  }

  onTree(experiment: RunExperiment): Promise<Scenario> {
    const key = [experiment.tree, experiment.alteration?.name, experiment.runtime]
      .filter(Boolean)
      .join(' / ');
    const scenario = this.byTree.get(key) ?? this.build(experiment);
    this.byTree.set(key, scenario);
    return scenario;
  }

  private async build(experiment: RunExperiment): Promise<Scenario> {
    const { lab, baseline } = this;
    const { runtime, ...usual } = experiment;
    if (runtime) return onOtherRuntime(lab, await this.onTree(usual), runtime);
    if (experiment.tree === 'unfixed') return baseline;
    if (experiment.tree === 'commit') return scenarioOn(lab, baseline, baseline.environment.subject.anchor);
    const { snapshot, replacement } = this.appliedFix().tree;
    if (experiment.tree === 'fixed' && !experiment.alteration)
      return scenarioOn(lab, baseline, snapshot, replacement);
    const tree = await mixedTree(await this.split(), experiment);
    const { downloads } =
      experiment.tree === 'new-checks'
        ? baseline
        : await this.onTree({ ...experiment, tree: 'fixed', alteration: undefined });
    const quiet = { ...lab, journal: lab.journal.quiet() };
    return { ...(await scenarioOn(quiet, baseline, { ...snapshot, tree }, replacement)), downloads };
  }

  private async withCommand(
    scenario: Scenario,
    experiment: RunExperiment,
    evidence: Evidence,
  ): Promise<Scenario> {
    const { reading, durationMs } = this.failure;
    switch (experiment.command) {
      case 'captured':
        return scenario;
      case 'named':
        return withTestNames(scenario, reading);
      case 'narrowed': {
        // The rule on other conditions runs the whole command if the narrow one shows no test.
        const isWorthIt = durationMs > QUICK_MS || experiment.conditions !== 'reporter';
        // A failure that comes and goes may need the other tests.
        const mayNarrow = isWorthIt && !evidence.trigger && !isUnsteady(evidence);
        return (
          (mayNarrow && withFailingFilesAlone(scenario, await this.split())) ||
          withTestNames(scenario, reading)
        );
      }
      case 'suite':
        return withConditions(scenario, { argv: this.commands.suiteArgv ?? scenario.conditions.argv });
      case 'changed':
      case 'failing':
        return withTestFilesAlone(scenario, await this.split(), experiment.command) ?? scenario;
      case 'wider':
        return this.commands.also
          ? withWiderCommand(scenario, this.commands.also, experiment.stage)
          : withRelatedTests(scenario, await this.split(), evidence.related?.files ?? []);
    }
  }

  private appliedFix(): NonNullable<FixScenarios['fix']> {
    if (!this.fix) throw new Error('the judge asked about the fix before it was applied');
    return this.fix;
  }
}
