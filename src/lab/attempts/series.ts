import pLimit from 'p-limit';
import { resultOf } from '../../engine/verdict.js';
import { compareReadings, type Reading } from '../../failure/index.js';
import type { Lab } from '../lab.js';
import { type Attempt, runAttempt } from './attempt.js';
import type { Scenario } from './scenario.js';

interface Series {
  label: string;
  count: number;
  /** The failure to look for. */
  failure: Reading | null;
  /** Another run, which gets the first slot that the attempts leave free, unless one has failed by then. */
  alongside?: (() => Promise<void>) | undefined;
}

/**
 * Runs attempts side by side. Crowding can make one time out or fail in another way, so such a one is
 * run again alone. One that shows the captured failure always counts.
 */
export async function runSeries(lab: Lab, scenario: Scenario, series: Series): Promise<Attempt[]> {
  const { label, count, failure, alongside } = series;
  if (count <= 0) return [];
  lab.journal.startStep(`run the ${label}${count > 1 ? ` (${count} times)` : ''}`);
  const width = widthFor(lab, alongside ? count + 1 : count, failure);
  const start = (): Promise<Attempt> => runAttempt(lab, scenario, { label, live: width === 1 });
  const attempts = await sideBySide(width, count, start, width > 1 ? alongside : undefined);
  if (width === 1) return attempts;
  const settled: Attempt[] = [];
  const failsAlone: Reading[] = [];
  for (let at = 0; at < count && !settled.some(isTimedOut); at++) {
    const attempt = attempts[at];
    if (attempt && needsNoRerun(attempt, failure, failsAlone)) {
      settled.push(attempt);
      continue;
    }
    const alone = await runAttempt(lab, scenario, { label: `${label}, alone` });
    if (resultOf(failure, alone) === 'different-failure') failsAlone.push(alone.reading);
    settled.push(alone);
  }
  return settled;
}

/**
 * How many of `runs` go at once, in even rounds. They take turns when they would share the service at an
 * allowed host, and when crowding could itself bring the failure about.
 */
export function widthFor({ options, system }: Lab, runs: number, failure: Reading | null): number {
  if (options.allowHost?.length || (failure && speaksOfTime(failure))) return 1;
  return Math.ceil(runs / Math.ceil(runs / system.capacity));
}

export function speaksOfTime({ keyLines }: Reading): boolean {
  return keyLines.some((line) => /time(d[ -]?)?out|deadline|too (slow|long)/i.test(line));
}

function needsNoRerun(attempt: Attempt, failure: Reading | null, failsAlone: Reading[]): boolean {
  const result = resultOf(failure, attempt);
  if (result !== 'different-failure') return result !== 'unfinished';
  return failsAlone.some((alone) => compareReadings(alone, attempt.reading).result === 'same-failure');
}

/** Starts no more after a timeout or an error, and never leaves a run going behind an error. */
async function sideBySide(
  width: number,
  count: number,
  start: () => Promise<Attempt>,
  alongside: Series['alongside'],
): Promise<Attempt[]> {
  const limit = pLimit(width);
  let hasStalled = false;
  let hasFailed = false;
  const run = async (): Promise<Attempt | null> => {
    if (hasStalled) return null;
    try {
      const attempt = await start();
      if (isTimedOut(attempt)) hasStalled = true;
      if (attempt.report.outcome === 'fail') hasFailed = true;
      return attempt;
    } catch (error) {
      hasStalled = true;
      throw error;
    }
  };
  const runOther = async (): Promise<null> => {
    if (!hasStalled && !hasFailed) await alongside?.();
    return null;
  };
  const jobs = [...Array.from({ length: count }, () => run), runOther];
  const results = await Promise.allSettled(jobs.map((job) => limit(job)));
  return results.flatMap((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value ?? [];
  });
}

function isTimedOut(attempt: Attempt): boolean {
  return attempt.report.timedOut;
}
