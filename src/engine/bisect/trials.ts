import type { Capsule } from '../../capsule/schema.js';
import { becameOf, type Reading } from '../../failure/index.js';
import type { Scenario } from '../../lab/attempts/scenario.js';
import { runSeries } from '../../lab/attempts/series.js';
import { limitOfTry } from '../../lab/baseline/variants.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { keyOf } from '../../support/hash.js';
import { type Attempt, resultOf as resultOfAttempt, verdictOn } from '../../verdict/attempts.js';
import type { TrialReport } from './report.js';
import type { Result } from './search.js';
import type { Side } from './side.js';
import { isOtherCommit, type Reproduced, scenariosFor } from './trial-scenario.js';

/** How often each side of an answer is run. A test that fails by chance then passes for one 1 time in 256 at most. */
export const CONFIRMING_RUNS = 4;

/** Runs of one side disagreed, so no answer would be more than a guess. */
export class Flaky extends Error {}

interface Trial {
  report: TrialReport;
  /** Null when it could not be set up. */
  scenario: Scenario | null;
  attempts: Attempt[];
  /** Other tests fail at other commits, so there the failing tests alone count. */
  isOtherCommit?: boolean;
}

const RESULTS = {
  reproduced: 'fail',
  'not-reproduced': 'pass',
  'different-failure': 'unresolved',
  inconclusive: 'unresolved',
  flaky: 'flaky',
} as const;

/** Runs the command on mixtures of the two sides, each mixture once. */
export class Trials {
  readonly reports: TrialReport[] = [];
  private readonly trials = new Map<string, Promise<Trial>>();

  constructor(
    private readonly lab: Lab,
    private readonly capsule: Capsule,
    readonly failure: Reading,
    /** The failing side as it was reproduced. */
    private readonly reproduced: Reproduced,
  ) {}

  /** How long the failing side took. */
  get usualMs(): number {
    return this.reports[0]?.durationMs ?? 0;
  }

  /** Counts runs that were made before the search began. */
  add(side: Side, label: string, scenario: Scenario, attempts: Attempt[]): void {
    const durationMs = attempts.reduce((sum, attempt) => sum + attempt.report.durationMs, 0);
    const trial = {
      report: { label, result: 'unresolved' as const, runs: 0, durationMs },
      scenario,
      attempts,
    };
    this.reports.push(trial.report);
    this.judge(trial);
    this.trials.set(keyFor(side), Promise.resolve(trial));
  }

  /** Lists runs that the lab made under other conditions than any side's. */
  report(label: string, attempts: Attempt[], failure: Reading | null): void {
    const durationMs = attempts.reduce((sum, attempt) => sum + attempt.report.durationMs, 0);
    this.reports.push({
      label,
      result: RESULTS[verdictOn(failure, attempts)],
      runs: attempts.length,
      durationMs,
    });
  }

  async test(side: Side, label: string): Promise<Result> {
    return resultOf(await this.trial(side, label));
  }

  /** Runs a side until it has had `runs` runs, and throws `Flaky` unless they all agree. */
  async confirm(side: Side, label: string, runs: number): Promise<Result> {
    const trial = await this.trial(side, label);
    const count = runs - trial.attempts.length;
    if (resultOf(trial) !== 'unresolved' && trial.scenario && count > 0) {
      this.lab.journal.emit({ type: 'step-started', title: `confirm: ${trial.report.label}` });
      const series = { label, count, failure: this.failure };
      trial.attempts.push(...(await runSeries(this.quietLab(), trial.scenario, series)).attempts);
      this.judge(trial);
      if (trial.report.result === 'unresolved') trial.report.result = 'flaky';
    }
    return resultOf(trial);
  }

  trial(side: Side, label: string): Promise<Trial> {
    const key = keyFor(side);
    const trial = this.trials.get(key) ?? this.run(side, label);
    this.trials.set(key, trial);
    return trial;
  }

  private async run(side: Side, label: string): Promise<Trial> {
    const { journal, options } = this.lab;
    const started = performance.now();
    const trial: Trial = {
      report: { label, result: 'unresolved', runs: 0, durationMs: 0 },
      scenario: null,
      attempts: [],
      isOtherCommit: isOtherCommit(side, this.reproduced.side),
    };
    const title = `trial ${this.reports.push(trial.report)}: ${label}`;
    journal.emit({ type: 'step-started', title });
    const lab = this.quietLab();
    try {
      const failing = { capsule: this.capsule, failure: this.failure };
      for await (const scenario of scenariosFor(lab, failing, side, this.reproduced)) {
        const series = { label: title, count: options.attempts ?? 1, failure: this.failure };
        const limited =
          this.reproduced.side.terminal || this.reproduced.side.clock
            ? scenario
            : { ...scenario, limitMs: limitOfTry(scenario, this.usualMs) };
        Object.assign(trial, { scenario, attempts: (await runSeries(lab, limited, series)).attempts });
        if (this.judge(trial) !== 'unresolved') break;
      }
    } catch (error) {
      if (!(error instanceof LabFailure)) throw error;
      const output = lab.journal.steps
        .findLast((step) => !step.ok)
        ?.outputTail.split('\n')
        .slice(-3)
        .join(' ');
      Object.assign(trial, { scenario: null, attempts: [] });
      trial.report.detail = [error.message.split(/(?<=\.) /)[0], output].filter(Boolean).join(' ');
    }
    trial.report.durationMs = Math.round(performance.now() - started);
    journal.emit({ type: 'step-started', title: `${title}: ${trial.report.result}` });
    return trial;
  }

  private judge({ report, attempts, isOtherCommit }: Trial): TrialReport['result'] {
    report.result = isOtherCommit
      ? resultOfFailingTests(this.failure, attempts)
      : RESULTS[verdictOn(this.failure, attempts)];
    report.runs = attempts.length;
    const last = attempts.at(-1)?.report;
    const detail = last?.timedOut
      ? 'it timed out'
      : last?.outcome === 'pass'
        ? 'it passed without running the failing test'
        : `it failed in another way: ${last?.keyLines.slice(0, 2).join(' ')}`;
    report.detail = report.result === 'unresolved' ? detail : undefined;
    return report.result;
  }

  /** A trial's own steps and notes would bury the report, so only its output reaches the log. */
  private quietLab(): Lab {
    return { ...this.lab, journal: this.lab.journal.quiet() };
  }
}

function resultOfFailingTests(failure: Reading, attempts: Attempt[]): TrialReport['result'] {
  const names = { recurs: 'fail', passed: 'pass', unclear: 'unresolved' } as const;
  if (attempts.some((attempt) => resultOfAttempt(failure, attempt) === 'unfinished')) return 'unresolved';
  const [result = 'unresolved', other] = new Set(
    attempts.map(({ reading }) => names[becameOf(failure, reading)]),
  );
  return other ? 'flaky' : result;
}

function resultOf({ report }: Trial): Result {
  if (report.result === 'flaky') throw new Flaky(report.label);
  return report.result;
}

function keyFor({ commit, env, packages, ...rest }: Side): string {
  const sorted = (record: object): unknown => Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
  return keyOf(commit.commit, sorted(env), Object.values(packages).map(sorted), sorted(rest));
}
