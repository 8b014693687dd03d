// Bisect's answers for a failure that depends on luck or on the order of tests.
import { differencesBetween } from '../../factors/index.js';
import { type Baseline, failuresIn } from '../../lab/baseline/baseline.js';
import { listSome } from '../../support/list-some.js';
import { rateInWords } from '../../verdict/chance.js';
import type { Pollution } from './order.js';
import type { Side } from './side.js';
import { CONFIRMING_RUNS, type Trials } from './trials.js';
import { type Answer, causeSentence, type WordedCause } from './wording.js';

/** A test that four orders in five spoil passes under one of so many seeds 19 times in 20. */
const OTHER_SEEDS = 14;

/** What the lab showed by itself: a trigger, or only a rate. */
export function answerOnChance(baseline: Baseline, trials: Trials): Answer {
  const { scenario, contrast, failure } = baseline;
  const rate = ({ attempts }: Pick<Baseline, 'attempts'>): string =>
    rateInWords({ failed: failuresIn({ failure, attempts }), runs: attempts.length });
  if (!contrast) {
    const summary = `The failure is flaky: it showed in ${rate(baseline)} of one environment, and no seed or load that twin tried makes it steady.`;
    return { verdict: 'flaky', summary };
  }
  const minimal = causesBetween(contrast.scenario.conditions, scenario.conditions);
  const [good, bad] = [minimal[0]?.words?.good ?? '', minimal[0]?.words?.bad ?? ''];
  trials.report(bad, baseline.attempts, failure);
  trials.report(good, contrast.attempts, failure);
  return {
    verdict: 'found',
    minimal,
    summary: `It failed in ${rate(baseline)} with ${bad}, and in ${rate(contrast)} with ${good}.`,
  };
}

/** The reporter's seed, if the failure is gone under another. */
export async function seedAsCause(trials: Trials, bad: Side): Promise<WordedCause[]> {
  const names = Object.keys(bad.seeds ?? {});
  for (let seed = 1; names.length > 0 && seed <= OTHER_SEEDS; seed++) {
    const good = { ...bad, seeds: Object.fromEntries(names.map((name) => [name, String(seed)])) };
    const causes = causesBetween(good, bad);
    const label = causes.map(({ words }) => words?.good).join(' and ');
    if ((await trials.test(good, label)) !== 'pass') continue;
    await trials.confirm(good, label, CONFIRMING_RUNS);
    await trials.confirm(bad, '', CONFIRMING_RUNS);
    return causes;
  }
  return [];
}

export function answerOnOrder(pollution: Pollution | undefined, seeds: WordedCause[]): Answer | undefined {
  const onSeed = seeds.length > 0 ? [causeSentence(seeds)] : [];
  if (!pollution) return onSeed[0] ? { verdict: 'found', minimal: seeds, summary: onSeed[0] } : undefined;
  const { victim, polluters, isOfLoading, command } = pollution;
  const when = isOfLoading ? 'in one run with' : 'after';
  const causes = polluters.map((key) => ({
    category: 'order' as const,
    key,
    good: null,
    bad: `${isOfLoading ? 'runs with' : 'runs before'} ${victim}`,
  }));
  return {
    verdict: 'found',
    minimal: [...seeds, ...causes],
    summary: [...onSeed, `${victim} passes alone, and fails ${when} ${listSome(polluters)}.`].join(' '),
    failingCommand: command,
  };
}

function causesBetween(...sides: Parameters<typeof differencesBetween>): WordedCause[] {
  return differencesBetween(...sides).map(({ category, key, good, bad, words }) => ({
    category,
    key,
    good,
    bad,
    words,
  }));
}
