import { deferredButClock, deferredIn, guessesAt, wordsFor } from '../../factors/index.js';
import type { Change } from '../../factors/situation.js';
import type { Attempt } from '../../verdict/attempts.js';
import { cluesFor } from '../clues.js';
import type { Lab } from '../lab.js';
import type { Scenario } from './scenario.js';

const SAME_TIME_MS = 15 * 60_000;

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
