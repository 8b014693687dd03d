import type { Capsule } from '../../capsule/schema.js';
import type { Reading } from '../../failure/index.js';
import type { Attempt } from '../../lab/attempts/attempt.js';
import { runSeries } from '../../lab/attempts/series.js';
import type { Setting } from '../../lab/attempts/setting.js';
import type { Session } from '../../lab/session.js';
import type { Progress } from '../../runs/progress.js';
import { keyOf } from '../../support/hash.js';
import { Inconclusive } from '../inconclusive.js';
import { verdictOn } from '../verdict.js';
import type { TrialReport } from './report.js';
import type { Result } from './search.js';
import type { Side } from './side.js';
import { settingsFor } from './trial-setting.js';

/** Runs of one side disagreed, so no answer would be more than a guess. */
export class Flaky extends Error {}

interface Trial {
  report: TrialReport;
  /** Null when it could not be set up. */
  setting: Setting | null;
  attempts: Attempt[];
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
    private readonly session: Session,
    private readonly capsule: Capsule,
    private readonly failure: Reading,
    /** The failing side as it was reproduced. */
    private readonly reproduced: { side: Side; setting: Setting },
  ) {}

  /** Counts runs that were made before the search began. */
  add(side: Side, label: string, setting: Setting, attempts: Attempt[]): void {
    const durationMs = attempts.reduce((sum, attempt) => sum + attempt.report.durationMs, 0);
    const trial = {
      report: { label, result: 'unresolved' as const, runs: 0, durationMs },
      setting,
      attempts,
    };
    this.reports.push(trial.report);
    this.judge(trial);
    this.trials.set(keyFor(side), Promise.resolve(trial));
  }

  async test(side: Side, label: string): Promise<Result> {
    return resultOf(await this.trial(side, label));
  }

  /** Runs a side until it has had `runs` runs, and throws `Flaky` unless they all agree. */
  async confirm(side: Side, label: string, runs: number): Promise<Result> {
    const trial = await this.trial(side, label);
    const count = runs - trial.attempts.length;
    if (resultOf(trial) !== 'unresolved' && trial.setting && count > 0) {
      this.session.context.emit({ type: 'step-started', title: `confirm: ${trial.report.label}` });
      const series = { label, count, failure: this.failure };
      trial.attempts.push(...(await runSeries(this.quietSession(), trial.setting, series)));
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
    const { context, options } = this.session;
    const started = performance.now();
    const trial: Trial = {
      report: { label, result: 'unresolved', runs: 0, durationMs: 0 },
      setting: null,
      attempts: [],
    };
    const title = `trial ${this.reports.push(trial.report)}: ${label}`;
    context.emit({ type: 'step-started', title });
    const session = this.quietSession();
    try {
      for await (const setting of settingsFor(session, this.capsule, side, this.reproduced)) {
        const series = { label: title, count: options.attempts ?? 1, failure: this.failure };
        Object.assign(trial, { setting, attempts: await runSeries(session, setting, series) });
        if (this.judge(trial) !== 'unresolved') break;
      }
    } catch (error) {
      if (!(error instanceof Inconclusive)) throw error;
      const output = session.steps
        .findLast((step) => !step.ok)
        ?.outputTail.split('\n')
        .slice(-3)
        .join(' ');
      Object.assign(trial, { setting: null, attempts: [] });
      trial.report.detail = [error.message.split(/(?<=\.) /)[0], output].filter(Boolean).join(' ');
    }
    trial.report.durationMs = Math.round(performance.now() - started);
    context.emit({ type: 'step-started', title: `${title}: ${trial.report.result}` });
    return trial;
  }

  private judge({ report, attempts }: Trial): TrialReport['result'] {
    report.result = RESULTS[verdictOn(this.failure, attempts)];
    report.runs = attempts.length;
    const last = attempts.at(-1)?.report;
    const detail = last?.timedOut
      ? 'it timed out'
      : `it failed in another way: ${last?.keyLines.slice(0, 2).join(' ')}`;
    report.detail = report.result === 'unresolved' ? detail : undefined;
    return report.result;
  }

  /** A trial's own steps and notes would bury the report, so only its output reaches the log. */
  private quietSession(): Session {
    const { context } = this.session;
    const emit = (progress: Progress): void => {
      if (progress.type === 'output') context.emit(progress);
    };
    return { ...this.session, steps: [], notes: new Set(), context: { ...context, emit } };
  }
}

function resultOf({ report }: Trial): Result {
  if (report.result === 'flaky') throw new Flaky(report.label);
  return report.result;
}

function keyFor({ commit, env, packages, ...rest }: Side): string {
  const sorted = (record: object): unknown => Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1));
  return keyOf(commit.commit, sorted(env), Object.values(packages).map(sorted), sorted(rest));
}
