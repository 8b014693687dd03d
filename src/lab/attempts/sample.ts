import type { Reading } from '../../failure/index.js';
import type { Attempt } from '../../verdict/attempts.js';
import { rateInWords, rateOf } from '../../verdict/chance.js';
import type { Lab } from '../lab.js';
import { remember } from './remembered.js';
import type { Scenario } from './scenario.js';
import { runSeries, type SeriesPlan, widthFor } from './series.js';

const ROUND_MS = 1500;
const MAX_ROUND = 12;
const MIN_LIMIT_MS = 20_000;

interface SamplePlan extends Pick<SeriesPlan, 'label' | 'isSurvey'> {
  failure: Reading;
  /** The runs of this scenario so far. */
  earlier: Attempt[];
  /** How long one run takes. */
  usualMs: number;
  /** How many more are wanted, given all so far. */
  wanted(attempts: Attempt[]): number;
}

/** The earlier runs and more, side by side, as far as the budget goes. Progress is a line for each round. */
export async function sample(lab: Lab, scenario: Scenario, plan: SamplePlan): Promise<Attempt[]> {
  const { label, failure, usualMs, wanted, isSurvey } = plan;
  const attempts = [...plan.earlier];
  const width = widthFor(lab, lab.system.capacity, failure);
  const quiet = { ...lab, journal: lab.journal.quiet() };
  while (
    wanted(attempts) > 0 &&
    lab.budget.leftMs > usualMs &&
    !attempts.some(({ report }) => report.timedOut)
  ) {
    const turns = Math.max(1, Math.floor(Math.min(ROUND_MS, lab.budget.leftMs) / Math.max(usualMs, 1)));
    const count = Math.min(wanted(attempts), turns * width, Math.max(MAX_ROUND, width));
    const limited = { ...scenario, limitMs: limitOfRepeat(lab, usualMs) };
    const round = await lab.budget.spend(() =>
      runSeries(quiet, limited, { label, count, failure, isSurvey, live: false }),
    );
    await remember(scenario, round.attempts);
    attempts.push(...round.attempts);
    lab.journal.startStep(`repeat the ${label}: it failed in ${rateInWords(rateOf(failure, attempts))}`);
  }
  return attempts;
}

/** A run that has begun may outlast the budget, but one that hangs must not hold the verdict for long. */
export function limitOfRepeat({ budget }: Lab, usualMs: number): number {
  return Math.max(budget.leftMs, MIN_LIMIT_MS + 10 * usualMs);
}

export function usualMsOf(attempts: Attempt[]): number {
  const durations = attempts.map(({ report }) => report.durationMs).sort((a, b) => a - b);
  return durations[Math.floor(durations.length / 2)] ?? 0;
}
