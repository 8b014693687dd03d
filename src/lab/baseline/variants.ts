import { deferredButClock, deferredIn, guessesAt, wordsFor } from '../../factors/index.js';
import type { Change } from '../../factors/situation.js';
import { differsInValues } from '../../failure/index.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import { runAttempt } from '../attempts/attempt.js';
import { type Scenario, withSituation } from '../attempts/scenario.js';
import { cluesFor } from '../clues.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { type Baseline, baselineOf, failuresIn, type Search, topUp } from './baseline.js';

const SAME_TIME_MS = 15 * 60_000;
/** So many of the reporter's own values are tried even where one run outlasts the budget. */
const ALWAYS_TRIED = 2;
const RUNS_BEFORE_BLAME = 3;
const MIN_TRY_MS = 20_000;

/** Another situation in which a failure may show. */
export interface Variant {
  change: Change;
  /** They complete "It ran with". */
  words: string;
  /** The capsule does not say that the reporter had it. */
  isGuess: boolean;
}

/** What the reporter had and the first run lacked, one by one and together; then guesses. */
export async function variantsOf(
  lab: Lab,
  { environment, conditions }: Scenario,
  seen: Attempt[],
): Promise<Variant[]> {
  const { capsule, snapshot } = environment.subject;
  const period = (ms: number): number => Math.floor(ms / SAME_TIME_MS);
  const mayMoveClock =
    (lab.options.clock ?? 'auto') === 'auto' && period(Date.parse(capsule.createdAt)) !== period(Date.now());
  const own = mayMoveClock ? deferredIn(capsule) : deferredButClock(capsule);
  const together: Change[] = own.length > 1 ? [Object.assign({}, ...own)] : [];
  const guesses = guessesAt(conditions, await cluesFor(lab, capsule, snapshot.tree, seen));
  return [...own, ...together, ...guesses].map((change) => ({
    change,
    words: new Intl.ListFormat('en').format(wordsFor(conditions, change)),
    isGuess: guesses.includes(change),
  }));
}

export function noteOn({ words, isGuess, change }: Variant): string {
  if (isGuess)
    return `The failure shows only with ${words}, so attempts run with that. It is twin's guess: the capsule does not say what the reporter had.`;
  if (change.clock && Object.keys(change).length === 1)
    return `The failure did not show on today's clock, so attempts start at the time of capture, ${change.clock}.`;
  return `The failure showed only with ${words}, as the reporter had, so attempts run with that.`;
}

/** The first variant that shows the failure where the plain runs, as `control`, still do not. */
export async function tryVariants(
  lab: Lab,
  plain: Baseline,
  search: Search,
): Promise<{ control: Baseline; variant?: Variant & { baseline: Baseline } }> {
  const usualMs = Math.max(...plain.attempts.map(({ report }) => report.durationMs));
  const deadline = performance.now() + lab.budget.leftMs;
  const [tried, untried]: [string[], string[]] = [[], []];
  for (const variant of await variantsOf(lab, plain.scenario, plain.attempts)) {
    const isAlwaysTried = !variant.isGuess && tried.length < ALWAYS_TRIED;
    if (!isAlwaysTried && performance.now() + usualMs > deadline) {
      untried.push(variant.words);
      continue;
    }
    const { scenario, shows } = await tryOnce(lab, plain, variant, { ...search, usualMs });
    if (scenario) tried.push(variant.words);
    if (!scenario || !shows) continue;
    // A flaky test would otherwise be put down to the variant.
    const control = await topUp(lab, plain, search.label, RUNS_BEFORE_BLAME);
    if (failuresIn(control) > 0) return { control };
    // The run that chose the variant is not counted, or a flaky test would get a free extra chance.
    const count = Math.max(search.count, RUNS_BEFORE_BLAME);
    const baseline = await topUp(lab, baselineOf(scenario, plain.failure), search.label, count);
    if (failuresIn(baseline) > 0) return { control, variant: { ...variant, baseline } };
    if (baseline.attempts.some(({ report }) => report.outcome === 'pass')) return { control };
  }
  lab.budget.leftMs = deadline - performance.now();
  if (tried.length > 0) lab.journal.note(`Nor did the failure show with: ${tried.join('; ')}.`);
  if (untried.length > 0) lab.journal.note(`The budget left no time to try: ${untried.join('; ')}.`);
  return { control: plain };
}

/** There is no scenario where the variant could not be set up or applied. */
async function tryOnce(
  lab: Lab,
  plain: Baseline,
  { change, words }: Variant,
  search: Search & { usualMs: number },
): Promise<{ scenario?: Scenario; shows?: boolean }> {
  const journal = lab.journal.quiet();
  const label = `${search.label} with ${words}`;
  lab.journal.startStep(`run the ${label}`);
  try {
    const scenario = await withSituation({ ...lab, journal }, plain.scenario, change);
    const trial = { ...scenario, limitMs: limitOfTry(scenario, search.usualMs) };
    const attempt = await runAttempt({ ...lab, journal }, trial, { label });
    const shows =
      resultOf(plain.failure, attempt) === 'same-failure' ||
      (plain.failure !== null &&
        differsInValues(plain.failure, attempt.reading) &&
        !failsAlike(plain, attempt));
    const isWithoutEffect = attempt.unapplied?.some((key) => key in change);
    if (shows || !(isWithoutEffect || attempt.report.timedOut)) return { scenario, shows };
    lab.journal.note(
      `twin could not try ${words}: ${isWithoutEffect ? 'this backend cannot apply it' : 'the command hung'}.`,
    );
  } catch (error) {
    if (!(error instanceof LabFailure) || !['setup-failed', 'before-failed'].includes(error.code))
      throw error;
    lab.journal.note(`twin could not try ${words}: ${journal.steps.at(-1)?.outputTail}`);
  }
  return {};
}

/** A try gets little time: on a terminal some runners wait for a key, and rustc can hang under a moved clock. */
export function limitOfTry({ conditions }: Scenario, usualMs: number): number | undefined {
  return conditions.terminal || conditions.clock ? MIN_TRY_MS + 3 * usualMs : undefined;
}

function failsAlike({ attempts }: Baseline, { report }: Attempt): boolean {
  return attempts.some((attempt) => attempt.report.signature === report.signature);
}
