import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chanceOf, passesNeeded } from '../../../src/verdict/chance.js';
import { failureOf, keyOfRun } from '../../../src/verdict/evidence.js';
import { judge } from '../../../src/verdict/judge.js';
import { altered, FIXED, failing, passing, UNFIXED } from './stored.js';

const [FAIL, PASS] = [failing(), passing()];
const usual = altered('true-fix', (evidence) => {
  evidence.start.unusual = [];
  evidence.related = null;
});
const failure = failureOf(usual);

/** The generator mulberry32. */
function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** A stand-in for the lab: asks the judge `calls` times about one fix, with the runs of earlier calls remembered. */
function ask(random, rates, { calls, budget }) {
  const made = { [UNFIXED]: [], [FIXED]: [] };
  const runOnce = (key) => made[key].push(random() < rates[key] ? FAIL : PASS);
  let last = { outcome: 'inconclusive', wasSampled: false };
  for (let call = 0; call < calls && last.outcome !== 'fixed'; call++) {
    let [left, wasSampled] = [budget, false];
    while (!made[UNFIXED].includes(FAIL) && left-- > 0) runOnce(UNFIXED);
    let evidence = { ...usual, trigger: null, runs: { [UNFIXED]: { attempts: [...made[UNFIXED]] } } };
    let judgement = judge(evidence);
    for (; judgement.needs; judgement = judge(evidence)) {
      const [need] = judgement.needs;
      const key = keyOfRun(need);
      // Every call makes its own attempts with the fix.
      const count = key === FIXED && !need.isSample ? made[key].length + need.count : need.count;
      while (made[key].length < count && (!need.isSample || left-- > 0)) runOnce(key);
      wasSampled ||= need.isSample === true;
      const series = { attempts: [...made[key]], isOverBudget: made[key].length < count };
      evidence = { ...evidence, runs: { ...evidence.runs, [key]: series } };
    }
    last = { outcome: judgement.outcome, wasSampled: wasSampled || made[UNFIXED].includes(PASS) };
    // A fix that has failed is refused for good, which the rules' own tests show.
    if (made[FIXED].includes(FAIL) && call > 0) break;
  }
  return last;
}

const shareOf = (results, isCounted) => results.filter(isCounted).length / Math.max(1, results.length);
const isFixed = ({ outcome }) => outcome === 'fixed';

test('a fix that does nothing is FIXED at most 1 time in 100 when sampled, and 1 in 64 overall', () => {
  const random = randomFrom(17);
  const trials = Number(process.env.TWIN_TEST_TRIALS ?? 400);
  const byRate = [1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99].map((percent) => {
    const rates = { [UNFIXED]: percent / 100, [FIXED]: percent / 100 };
    return Array.from({ length: trials }, () => ask(random, rates, { calls: 5, budget: 200 }));
  });
  const all = byRate.flat();
  expect(
    shareOf(
      all.filter(({ wasSampled }) => wasSampled),
      isFixed,
    ),
  ).toBeLessThanOrEqual(1 / 100);
  expect(shareOf(all, isFixed)).toBeLessThanOrEqual(1 / 64);
  expect(all.some(isFixed)).toBe(true);
  // One rate alone has few trials, so it gets three standard errors.
  for (const results of byRate)
    expect(shareOf(results, isFixed)).toBeLessThan(1 / 64 + 3 * Math.sqrt(1 / 64 / trials));
}, 600_000);

test.each([5, 30, 90])('a true fix for a failure in %i of 100 runs is FIXED', (percent) => {
  const random = randomFrom(percent);
  const rates = { [UNFIXED]: percent / 100, [FIXED]: 0 };
  const results = Array.from({ length: 20 }, () => ask(random, rates, { calls: 4, budget: 200 }));
  expect(shareOf(results, isFixed)).toBe(1);
});

test('the passes that are asked for leave a chance of at most 1%', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(FAIL, PASS, PASS), { maxLength: 60, size: 'max' }), (baseline) => {
      const needed = passesNeeded(failure, baseline);
      expect(chanceOf(failure, baseline, needed ?? Infinity) <= 0.01).toBe(needed !== undefined);
    }),
    { seed: 17 },
  );
});
