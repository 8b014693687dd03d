import { hiddenSeeds, printedSeeds, seed } from '../../factors/seed.js';
import type { Seeds } from '../../factors/situation.js';
import { type Reading, withVaryingValues } from '../../failure/index.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import { runAttempt } from '../attempts/attempt.js';
import { recall, remember } from '../attempts/remembered.js';
import { limitOfRepeat, usualMsOf } from '../attempts/sample.js';
import { type Scenario, withConditions } from '../attempts/scenario.js';
import { sideBySide, widthFor } from '../attempts/series.js';
import type { Lab } from '../lab.js';
import { type Baseline, baselineOf, failuresIn, isSteady, type Search, topUp } from './baseline.js';

/** One seed fails this often and another passes this often by luck at most 1 time in 256. */
const CONFIRMING_RUNS = 4;
/** Once one seed fails, so many more are tried for one that passes. */
const MAX_SEEDS_FOR_A_PASS = 30;

export function noteOnSeed(seeds: Seeds): string {
  return `Attempts run with ${seed.word?.({ seeds })}, which the reporter's run printed.`;
}

/** The runs under the seed that the reporter's printed, unless that shows the failure less well. */
export async function underPrintedSeed(lab: Lab, plain: Baseline, search: Search): Promise<Baseline> {
  const seeds = printedSeeds(plain.scenario.environment.subject.capsule);
  if (Object.keys(seeds).every((name) => plain.scenario.conditions.seeds?.[name] !== undefined)) return plain;
  const seeded = await runsUnder(lab, plain, seeds, search, Math.max(search.count, 3));
  if (failuresIn(plain) > 0 && !isSteady(seeded)) return plain;
  lab.journal.note(noteOnSeed(seeds));
  return seeded;
}

/** The names of the seeds that a run of this scenario draws without printing them. */
export function hiddenSeedsOf({ environment, conditions }: Scenario): string[] {
  return hiddenSeeds([...environment.toolchains.keys()], conditions.env);
}

/**
 * Counts the named seeds up from 1 until one fails and another passes. `steady` is there if both then repeat.
 * `runs` are all that the search made.
 */
export async function searchSeeds(
  lab: Lab,
  plain: Baseline & { failure: Reading },
  search: Search & { names: string[]; maxRuns: number },
): Promise<{ steady?: Baseline; runs: Baseline }> {
  const seedsAt = (at: number): Seeds =>
    Object.fromEntries(search.names.map((name) => [name, String(at + 1)]));
  const usualMs = usualMsOf(plain.attempts);
  const width = widthFor(lab, lab.system.capacity, plain.failure);
  const runs: Attempt[] = [];
  let { failure } = plain;
  const indexOf = (result: string): number => runs.findIndex((each) => resultOf(failure, each) === result);
  const isOpen = (): boolean =>
    indexOf('same-failure') < 0
      ? runs.length < search.maxRuns
      : indexOf('passed') < 0 && runs.length < MAX_SEEDS_FOR_A_PASS;
  while (isOpen() && lab.budget.leftMs > usualMs && indexOf('unfinished') < 0) {
    lab.journal.startStep(`try ${seed.word?.({ seeds: seedsAt(runs.length) })}`);
    const round = Array.from({ length: 2 * width }, (_, more) => seedsAt(runs.length + more));
    const starts = round.map(
      (seeds) => () => runOnce(lab, withSeeds(plain.scenario, seeds), search, usualMs),
    );
    runs.push(...(await lab.budget.spend(() => sideBySide(width, starts))));
    failure = withVaryingValues(
      failure,
      [...plain.attempts, ...runs].map(({ reading }) => reading),
    );
  }
  const found = { runs: baselineOf(plain.scenario, failure, runs) };
  const [failing, passing] = [indexOf('same-failure'), indexOf('passed')];
  if (failing < 0 || passing < 0) return found;
  const confirm = (at: number, count: number): Promise<Baseline> =>
    lab.budget.spend(() => runsUnder(lab, found.runs, seedsAt(at), search, count));
  const steady = await confirm(failing, Math.max(CONFIRMING_RUNS, search.count));
  if (!isSteady(steady)) return found;
  const contrast = await confirm(passing, CONFIRMING_RUNS);
  const isAllPassed = contrast.attempts.every((each) => resultOf(failure, each) === 'passed');
  return isAllPassed ? { ...found, steady: { ...steady, contrast } } : found;
}

export function withSeeds(scenario: Scenario, seeds: Seeds): Scenario {
  return withConditions(scenario, { seeds: { ...scenario.conditions.seeds, ...seeds } });
}

async function runsUnder(
  lab: Lab,
  like: Baseline,
  seeds: Seeds,
  search: Search,
  count: number,
): Promise<Baseline> {
  const scenario = withSeeds(like.scenario, seeds);
  const known = baselineOf(scenario, like.failure, search.recalls ? await recall(lab, scenario) : []);
  return topUp(lab, known, `${search.label} with ${seed.word?.({ seeds })}`, count);
}

async function runOnce(
  lab: Lab,
  scenario: Scenario,
  { label, recalls }: Search,
  usualMs: number,
): Promise<Attempt> {
  const [known] = recalls ? await recall(lab, scenario) : [];
  if (known) return known;
  const limited = { ...scenario, limitMs: limitOfRepeat(lab, usualMs) };
  const attempt = await runAttempt({ ...lab, journal: lab.journal.quiet() }, limited, { label, live: false });
  await remember(scenario, [attempt]);
  return attempt;
}
