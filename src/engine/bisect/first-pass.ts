import type { Capsule } from '../../capsule/schema.js';
import type { Lab } from '../../lab/lab.js';
import { budgetMsOf } from '../../runs/options.js';
import { resultOf } from '../../verdict/attempts.js';
import { type Candidate, candidatesBetween, sideWith } from './candidates.js';
import type { Ends, PassingSide } from './passing-sides.js';
import type { BisectReport, Untried } from './report.js';
import type { Side } from './side.js';
import { CONFIRMING_RUNS, type Trials } from './trials.js';
import { goodPhrase } from './wording.js';

export interface FirstPass {
  /** Undefined when nothing passed. */
  side?: Side;
  candidates: number;
  tried: (PassingSide & { differences: Candidate[] })[];
  untried: Untried[];
}

/** Tries the sides in turn. Where all of them break the command, each difference is undone by itself. */
export async function findPassingSide(
  lab: Lab,
  trials: Trials,
  { bad, failing, used }: Ends,
  sides: Iterable<PassingSide> | AsyncIterable<PassingSide>,
  good: Capsule | undefined,
): Promise<FirstPass> {
  const found: FirstPass = { candidates: 0, tried: [], untried: [] };
  let budgetMs = budgetMsOf(lab.options);
  const leaveOut = (candidates: Candidate[], why: string): void => {
    found.untried.push(
      ...candidates.map(({ category, key, good, bad }) => ({ category, key, good, bad, why })),
    );
  };
  const passes = async ({ label, side: wanted, isExtra }: PassingSide): Promise<boolean> => {
    const candidates = candidatesBetween(wanted, bad, failing, used);
    if (good && !differBeyondMinutes(candidates, good, failing)) return false;
    if (isExtra && budgetMs < trials.usualMs) {
      leaveOut(candidates, 'the budget ran out');
      return false;
    }
    const side = sideWith(bad, candidates, []);
    const { report, attempts } = await trials.trial(side, label);
    if (isExtra) budgetMs -= report.durationMs;
    const isHollow =
      isExtra && attempts.some((attempt) => resultOf(trials.failure, attempt) === 'hollow-pass');
    const hasPassed = (await trials.test(side, label)) === 'pass' && !isHollow;
    if (hasPassed || !isExtra) found.candidates = candidates.length;
    const unapplied = candidates.filter(({ key }) => attempts[0]?.unapplied?.includes(key));
    leaveOut(unapplied, 'this backend cannot apply it');
    const differences = candidates.filter((each) => !unapplied.includes(each));
    if (!isExtra || differences.length > 0) found.tried.push({ label, side, isExtra, differences });
    return hasPassed;
  };
  for await (const each of sides) if (await passes(each)) return { ...found, side: each.side };

  const [first] = found.tried;
  const isBroken = first && (await trials.test(first.side, first.label)) === 'unresolved';
  for (const candidate of isBroken ? first.differences.filter(({ needsInstall }) => !needsInstall) : []) {
    const side = candidate.undo(bad);
    if (await passes({ label: goodPhrase(candidate), side, isExtra: true })) return { ...found, side };
  }
  return found;
}

export async function nothingPasses(
  trials: Trials,
  { tried, untried }: FirstPass,
  hasGood: boolean,
): Promise<Pick<BisectReport, 'verdict' | 'summary' | 'untried'>> {
  const outcomes = await Promise.all(
    tried.map(async (each) => ({ ...each, trial: await trials.trial(each.side, each.label) })),
  );
  const failing = outcomes.filter(({ trial }) => trial.report.result === 'fail');
  const [first] = outcomes;
  if (!first)
    return {
      verdict: 'no-candidates',
      summary: 'The two capsules differ in nothing that twin can try.',
      untried,
    };
  const usual = failing.find(({ isExtra }) => !isExtra);
  if (usual) {
    await trials.confirm(usual.side, usual.label, CONFIRMING_RUNS);
    const phrases = new Set(
      failing.flatMap(({ differences }) =>
        differences.filter(({ category }) => category !== 'package').map(goodPhrase),
      ),
    );
    const what = ["the project's defaults", ...phrases].join('; ');
    const summary = hasGood
      ? "The passing capsule's environment fails in the same way when it is rebuilt, so the cause is none of the differences that twin can try."
      : `Nothing that twin tried makes it pass. It fails in the same way with: ${what}. The cause is in the code, or in something that twin did not vary.`;
    return { verdict: 'baseline-fails', summary, untried };
  }
  const couldRun = outcomes.some(({ trial, isExtra }) => !isExtra && trial.scenario !== null);
  return {
    verdict: couldRun ? 'baseline-fails' : 'setup-failed',
    summary: `There is no passing side to compare with. With ${first.label}, ${first.trial.report.detail}`,
    untried,
  };
}

/** Two captures are always some time apart, which alone is no difference unless the hour is another. */
function differBeyondMinutes(candidates: Candidate[], good: Capsule, failing: Capsule): boolean {
  const hourOf = ({ createdAt }: Capsule): string => new Date(createdAt).toISOString().slice(0, 13);
  return candidates.some((candidate) => candidate.category !== 'clock' || hourOf(good) !== hourOf(failing));
}
