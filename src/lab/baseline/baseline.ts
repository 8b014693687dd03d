import { seed } from '../../factors/seed.js';
import { type Reading, withVaryingValues } from '../../failure/index.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import type { Trigger } from '../../verdict/evidence.js';
import { runAndKeepCompileCache } from '../attempts/caches.js';
import { remember } from '../attempts/remembered.js';
import type { Scenario } from '../attempts/scenario.js';
import { runSeries } from '../attempts/series.js';
import type { Lab } from '../lab.js';

/** Runs of the command without a fix. */
export interface Baseline {
  scenario: Scenario;
  attempts: Attempt[];
  /** The failure that was looked for, with a mark on the values that vary. Null for a recorded pass. */
  failure: Reading | null;
  crowded?: Attempt[];
  /** Whether all of them were remembered from earlier runs. */
  cached: boolean;
  /** The runs under another seed, or without the load, that show this one to be the trigger. */
  contrast?: { scenario: Scenario; attempts: Attempt[] };
  /** twin has looked for a trigger. */
  wasPursued?: boolean;
}

export interface Search {
  label: string;
  count: number;
  /** Remembered runs may stand for new ones. */
  recalls?: boolean;
  /** Every run has the seed that the reporter's printed. Otherwise only those do that need it. */
  holdsSeed?: boolean;
  /** False takes a failure that does not show at once for absent. */
  repeats?: boolean;
}

export function baselineOf(scenario: Scenario, failure: Reading | null, attempts: Attempt[] = []): Baseline {
  return withAttempts({ scenario, failure, attempts, cached: true }, attempts);
}

export function withAttempts(baseline: Baseline, attempts: Attempt[]): Baseline {
  const readings = attempts.map(({ reading }) => reading);
  return {
    ...baseline,
    attempts,
    failure: baseline.failure && withVaryingValues(baseline.failure, readings),
  };
}

/** Tops the baseline up to `count` runs. The very first leaves its compile caches to the others. */
export async function topUp(lab: Lab, begun: Baseline, label: string, count: number): Promise<Baseline> {
  if (begun.attempts.length >= count || hasTimedOut(begun)) return begun;
  if (begun.attempts.length === 0) {
    const { attempt, scenario } = await runAndKeepCompileCache(lab, begun.scenario, label);
    await remember(scenario, [attempt]);
    return topUp(lab, { ...begun, scenario, attempts: [attempt], cached: false }, label, count);
  }
  const { scenario, failure, attempts } = begun;
  const more = await runSeries(lab, scenario, { label, failure, count: count - attempts.length });
  await remember(scenario, more.attempts);
  const crowded = [...(begun.crowded ?? []), ...more.crowded];
  return withAttempts({ ...begun, crowded, cached: false }, [...attempts, ...more.attempts]);
}

/** How many of its runs failed as recorded. */
export function failuresIn({ failure, attempts }: Pick<Baseline, 'failure' | 'attempts'>): number {
  return attempts.filter((attempt) => resultOf(failure, attempt) === 'same-failure').length;
}

export function isSteady(baseline: Baseline): boolean {
  return baseline.attempts.length > 0 && failuresIn(baseline) === baseline.attempts.length;
}

/** The seeds and the load that a scenario holds. */
export function triggerIn({ conditions }: Scenario): Trigger | undefined {
  const words = [seed.word?.(conditions), conditions.load].filter(Boolean).join(' and ');
  return words ? { kind: conditions.load ? 'load' : 'seed', words } : undefined;
}

export function hasTimedOut({ attempts }: Baseline): boolean {
  return attempts.some(({ report }) => report.timedOut);
}
