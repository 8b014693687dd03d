// A failure that comes and goes: first make it steady, else find out how often it shows.
import { seed } from '../../factors/seed.js';
import type { Reading } from '../../failure/index.js';
import { budgetMsOf } from '../../runs/options.js';
import type { Attempt } from '../../verdict/attempts.js';
import { rateInWords } from '../../verdict/chance.js';
import { recall } from '../attempts/remembered.js';
import { sample, usualMsOf } from '../attempts/sample.js';
import { withConditions } from '../attempts/scenario.js';
import type { Lab } from '../lab.js';
import { type Baseline, baselineOf, failuresIn, hasTimedOut, type Search, withAttempts } from './baseline.js';
import { hiddenSeedsOf, searchSeeds } from './seeds.js';

const LOADS = ['one CPU', 'a busy CPU'] as const;
/** Where load changes nothing, it fails 6 more of 8 runs than no load at most 1 time in 400. */
const LOAD_TRIAL = { runs: 8, lead: 6 };
/** Enough for a rough rate. */
const RATE = { runs: 20, failures: 3 };

/** Conditions under which the failure showed, though not each time. */
export interface Lead {
  baseline: Baseline;
  words: string;
}

export async function pursueChance(
  lab: Lab,
  begun: Baseline,
  search: Search,
  firstLead?: Lead,
): Promise<Baseline> {
  const { failure } = begun;
  if (!failure) return begun;
  let [plain, lead] = [begun, firstLead];
  for (const load of LOADS.filter((each) => each !== 'one CPU' || hasSeveralCpus(lab, begun))) {
    const start = baselineOf(withConditions(plain.scenario, { load }), plain.failure);
    const loaded = await repeat(
      lab,
      start,
      { ...search, label: `${search.label} on ${load}` },
      begun,
      whileAhead,
    );
    if (failuresIn(loaded) === 0 || hasTimedOut(loaded)) continue;
    if (failuresIn(loaded) > failuresIn(lead?.baseline ?? start)) lead = { baseline: loaded, words: load };
    if (failuresIn(firstRuns(loaded)) < LOAD_TRIAL.lead) continue;
    plain = await repeat(lab, plain, search, begun, ({ attempts }) => LOAD_TRIAL.runs - attempts.length);
    const advantage = failuresIn(firstRuns(loaded)) - failuresIn(firstRuns(plain));
    if (plain.attempts.length < LOAD_TRIAL.runs || advantage < LOAD_TRIAL.lead) continue;
    lab.journal.note(
      `The failure showed in ${rateOf(loaded)} on ${load}, and in ${rateOf(plain)} on an idle machine, so attempts run on ${load}.`,
    );
    return { ...loaded, contrast: plain };
  }

  // By default the search ends after a run for each second of the budget.
  const maxRuns = Math.max(100, budgetMsOf(lab.options) / 1000);
  const names = hiddenSeedsOf(plain.scenario);
  const seeded =
    names.length > 0
      ? await searchSeeds(lab, { ...plain, failure: plain.failure ?? failure }, { ...search, names, maxRuns })
      : undefined;
  if (seeded?.steady) {
    const words = seed.word?.(seeded.steady.scenario.conditions);
    lab.journal.note(
      `The failure showed in ${rateOf(seeded.steady)} with ${words}, and in none under another seed, so attempts run with that one.`,
    );
    return seeded.steady;
  }
  // Runs under many seeds were a search already.
  const searched = seeded && failuresIn(seeded.runs) === 0 ? seeded.runs.attempts.length : 0;
  const end = plain.attempts.length + maxRuns - searched;
  plain = await repeat(
    lab,
    { ...plain, failure: seeded?.runs.failure ?? plain.failure },
    search,
    begun,
    (sofar) => {
      const failures = failuresIn(sofar);
      const isEnough = search.recalls
        ? failures > 0
        : failures >= RATE.failures && sofar.attempts.length >= RATE.runs;
      return isEnough ? 0 : end - sofar.attempts.length;
    },
  );
  if (failuresIn(plain) > 0) return plain;
  const runs = plain.attempts.length + searched;
  if (lead) {
    lab.journal.note(
      `The failure showed in ${rateOf(lead.baseline)} with ${lead.words}, and in none of ${runs} without, so attempts run with that.`,
    );
    return lead.baseline;
  }
  const ranOut = plain.attempts.length < end ? ', when the budget ran out' : '';
  lab.journal.note(
    `The failure did not show in ${runs} runs${ranOut}. One that shows in ${Math.ceil(100 * (1 - 0.05 ** (1 / runs)))}% of runs or more would most likely have.`,
  );
  return plain;
}

/** More runs, after the recent ones. `like` says how long one takes. */
async function repeat(
  lab: Lab,
  begun: Baseline,
  { label }: Search,
  like: Baseline,
  wanted: (sofar: Baseline) => number,
): Promise<Baseline> {
  const recent = await recall(lab, begun.scenario);
  const earlier = recent.length > begun.attempts.length ? recent : begun.attempts;
  const attempts = await sample(lab, begun.scenario, {
    ...{ label, earlier, failure: begun.failure as Reading, usualMs: usualMsOf(like.attempts) },
    wanted: (sofar: Attempt[]) => wanted(withAttempts(begun, sofar)),
  });
  return withAttempts({ ...begun, cached: begun.cached && attempts.length === earlier.length }, attempts);
}

/** Runs under load are slow, so they stop once too many have passed for load to be the trigger. */
function whileAhead(sofar: Baseline): number {
  const { length } = sofar.attempts;
  const passesLeft = LOAD_TRIAL.runs - LOAD_TRIAL.lead + 1 - (length - failuresIn(sofar));
  return Math.min(LOAD_TRIAL.runs - length, passesLeft);
}

function firstRuns(baseline: Baseline): Baseline {
  return { ...baseline, attempts: baseline.attempts.slice(0, LOAD_TRIAL.runs) };
}

function hasSeveralCpus({ system }: Lab, { scenario }: Baseline): boolean {
  return Math.min(system.cpus, scenario.conditions.cpus ?? Infinity) > 1;
}

function rateOf(baseline: Baseline): string {
  return rateInWords({ failed: failuresIn(baseline), runs: baseline.attempts.length });
}
