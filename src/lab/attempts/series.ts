import pLimit from 'p-limit';
import { compareReadings, type Reading, speaksOfTime } from '../../failure/index.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { runAttempt } from './attempt.js';
import type { Scenario } from './scenario.js';
import { evenWidth } from './turns.js';

export interface SeriesPlan {
  label: string;
  count: number;
  /** The failure to look for. */
  failure: Reading | null;
  /** False when other runs go on beside these. */
  live?: boolean;
  /** Takes the last attempt's place. It differs only in what the runner prints, or in its seed. */
  last?: Scenario | undefined;
  /** The first attempts, where those were made already, beside other runs. */
  made?: Attempt[] | undefined;
  /** No failure has been chosen yet, so any counts but one that the runs beside it may have slowed. */
  isSurvey?: boolean | undefined;
}

/**
 * Runs attempts side by side. Crowding can make one time out or fail in another way, so such a one is
 * run again alone, and given back as `crowded`. One that shows the captured failure always counts.
 */
export async function runSeries(
  lab: Lab,
  scenario: Scenario,
  plan: SeriesPlan,
): Promise<{ attempts: Attempt[]; crowded: Attempt[] }> {
  const { label, count, failure, live = true, last = scenario, made = [] } = plan;
  if (count <= 0) return { attempts: [], crowded: [] };
  const left = count - made.length;
  if (left > 0) lab.journal.startStep(`run the ${label}${left > 1 ? ` (${left} times)` : ''}`);
  const width = widthFor(lab, count, failure);
  const scenarios = Array.from({ length: count }, (_, at) => (at === count - 1 ? last : scenario));
  const fresh = await sideBySide(
    width,
    scenarios
      .slice(made.length)
      .map(
        (each) => () => lab.turns.beside(() => runAttempt(lab, each, { label, live: live && width === 1 })),
      ),
  );
  const first = [...made, ...fresh];
  const attempts: Attempt[] = [];
  const crowded: Attempt[] = [];
  const failsAlone: Reading[] = [];
  for (let at = 0; at < count && !attempts.some(isTimedOut); at++) {
    const attempt = first[at];
    const wasAlone =
      width === 1 && scenarios[at] === scenario && at >= made.length && (live || !plan.isSurvey);
    const isSettled = attempt && plan.isSurvey && !wasCutShort(attempt.reading);
    if (attempt && (wasAlone || isSettled || needsNoRerun(attempt, failure, failsAlone))) {
      attempts.push(attempt);
      continue;
    }
    const alone = await lab.turns.alone(() => runAttempt(lab, scenario, { label: `${label}, alone` }));
    if (resultOf(failure, alone) === 'different-failure') failsAlone.push(alone.reading);
    if (attempt && resultOf(failure, attempt) !== resultOf(failure, alone)) crowded.push(attempt);
    attempts.push(alone);
  }
  return { attempts, crowded };
}

/**
 * How many of `runs` go at once, in even rounds. They take turns when they would share the service at an
 * allowed host, and when crowding could itself bring the failure about.
 */
export function widthFor({ options, system }: Lab, runs: number, failure: Reading | null): number {
  if (options.allowHost?.length || (failure && speaksOfTime(failure))) return 1;
  return evenWidth(runs, system.capacity);
}

function wasCutShort(reading: Reading): boolean {
  return speaksOfTime(reading) || reading.keyLines.some((line) => line.includes('SIGTERM'));
}

function needsNoRerun(attempt: Attempt, failure: Reading | null, failsAlone: Reading[]): boolean {
  const result = resultOf(failure, attempt);
  if (result !== 'different-failure') return result !== 'unfinished';
  return failsAlone.some((alone) => compareReadings(alone, attempt.reading).result === 'same-failure');
}

/** Starts no more after a timeout or an error, and never leaves a run going behind an error. */
export async function sideBySide(width: number, runs: (() => Promise<Attempt>)[]): Promise<Attempt[]> {
  const limit = pLimit(width);
  let hasStalled = false;
  const unlessStalled = async (start: () => Promise<Attempt>): Promise<Attempt | null> => {
    if (hasStalled) return null;
    try {
      const attempt = await start();
      if (isTimedOut(attempt)) hasStalled = true;
      return attempt;
    } catch (error) {
      hasStalled = true;
      throw error;
    }
  };
  const results = await Promise.allSettled(runs.map((start) => limit(unlessStalled, start)));
  return results.flatMap((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value ?? [];
  });
}

function isTimedOut(attempt: Attempt): boolean {
  return attempt.report.timedOut;
}
