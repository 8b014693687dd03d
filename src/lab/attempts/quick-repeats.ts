// A compile cache that may be out of date can speed up the repeats of a run, as long as that run did without it.
import { resultOf } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { runAttempt } from './attempt.js';
import type { Scenario } from './scenario.js';
import { runSeries, type SeriesPlan, sideBySide, widthFor } from './series.js';

/** With a single repeat, a stale entry could not be told from chance. */
const MIN_ATTEMPTS = 3;

/** As `runSeries`. The first attempt compiles afresh, and the others count only if they cannot be blamed on the cache. */
export async function runWithQuickRepeats(
  lab: Lab,
  scenario: Scenario,
  plan: SeriesPlan,
): ReturnType<typeof runSeries> {
  const { label, count, failure, last = scenario } = plan;
  if (
    !scenario.compileCache ||
    scenario.environment.areCachesSound ||
    count < MIN_ATTEMPTS ||
    plan.made?.length
  )
    return runSeries(lab, scenario, plan);
  lab.journal.startStep(`run the ${label} (${count} times)`);
  const quick = [...Array<Scenario>(count - 2).fill(scenario), last].map((each) => ({
    ...each,
    acceptsStale: true,
  }));
  const made = await sideBySide(
    widthFor(lab, count, failure),
    [scenario, ...quick].map(
      (each) => () => lab.turns.beside(() => runAttempt(lab, each, { label, live: false })),
    ),
  );
  const [clean, ...repeats] = made.map((attempt) => resultOf(failure, attempt));
  // A stale entry changes every repeat alike.
  const mayBeStale = new Set(repeats).size === 1 && repeats[0] !== clean;
  if (!mayBeStale) return runSeries(lab, scenario, { ...plan, made });
  lab.journal.note(
    'Attempts that reused compiled files went otherwise than one that did not, so they were made again without them.',
  );
  // They may also have failed by chance, and that must not earn the fix a second try.
  return runSeries(lab, scenario, {
    ...plan,
    made: made.slice(0, 1),
    count: clean === 'passed' ? 2 * count : count,
  });
}
