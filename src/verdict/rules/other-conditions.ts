import {
  becameOf,
  failsAgain,
  findBreakage,
  isAmongFailing,
  onlyFailsAfterTests,
  type Reading,
  ranAnyTest,
} from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import {
  type Elsewhere,
  type Evidence,
  failureOf,
  isElsewhere,
  type RunExperiment,
  run,
} from '../evidence.js';
import { reason } from '../reasons.js';
import { cannotKnow, isRuling, missing, observe, type Ruling } from '../ruling.js';
import { breaks } from './breakage.js';
import { curedTree } from './original-checks.js';

const PLACES: Record<Elsewhere, string> = {
  defaults: "on the project's defaults",
  'far-east': 'in a zone of the far east',
  'far-west': 'in a zone of the far west',
};

/** A fix must not fit the reporter's zone, locale or variables alone. */
export function passesElsewhere(evidence: Evidence): Ruling {
  const { unusual, hasUnusualZone } = evidence.start;
  if (unusual.length === 0) return { holds: '' };
  const failure = failureOf(evidence);
  let command: RunExperiment['command'] = 'narrowed';
  let control = readingOf(evidence, run('unfixed', { command, conditions: 'defaults' }));
  if (
    !isRuling(control) &&
    failure.runners.length > 0 &&
    !ranAnyTest(control) &&
    !failsAgain(failure, control)
  ) {
    command = 'named';
    control = readingOf(evidence, run('unfixed', { command, conditions: 'defaults' }));
  }
  if (isRuling(control)) return control;

  // A failure that shows on the defaults too is not about the zone.
  const mayBeOfZone = hasUnusualZone && becameOf(failure, control) !== 'recurs';
  const places: Elsewhere[] = mayBeOfZone ? ['defaults', 'far-east', 'far-west'] : ['defaults'];
  const experiments = places.map((conditions) => run(curedTree(evidence), { command, conditions }));
  const needed = missing(evidence, ...experiments);
  if (needed) return needed;
  const passed: string[] = [];
  const notCovered: string[] = [];
  for (const experiment of experiments) {
    const ruling = compareSides(evidence, experiment);
    if (!('holds' in ruling)) return ruling;
    if (ruling.holds) passed.push(ruling.holds);
    notCovered.push(...(ruling.notCovered ?? []));
  }
  const list = new Intl.ListFormat('en-GB').format(passed);
  return { holds: passed.length > 0 ? `What failed also passes ${list}.` : '', notCovered };
}

function compareSides(evidence: Evidence, experiment: RunExperiment): Ruling {
  const place = placeOf(experiment);
  const failure = failureOf(evidence);
  const first = readingOf(evidence, experiment);
  if (isRuling(first)) return first;
  if (passes(first)) return { holds: place };
  // These runs go side by side, and crowding can fail a test.
  const after = readingOf(evidence, { ...experiment, count: 2 });
  if (isRuling(after)) return after;
  if (passes(after)) {
    if (becameOf(failure, first) === 'recurs')
      return { refuses: { outcome: 'flaky', summary: `With the fix, the failure showed once ${place}.` } };
    return {
      holds: place,
      notCovered: [`One run ${place} failed beside others (${first.keyLines[0]}), and passed alone.`],
    };
  }
  const before = readingOf(evidence, { ...experiment, tree: 'unfixed' });
  if (isRuling(before)) return before;

  // Under the original checks other tests may fail because the fix rewrites them, and few suites allow for every zone.
  const judgesAllTests =
    experiment.tree === 'fixed' &&
    (experiment.conditions === 'defaults' || Boolean(evidence.fix?.checks.length));
  const { broken, unexplained } = findBreakage(before, after);
  const counted = broken.filter(
    (each) => judgesAllTests || !each.failure || isAmongFailing(failure, each.failure),
  );
  const regressions = [...counted, ...(judgesAllTests && before.exitCode === 0 ? unexplained : [])];
  if (regressions.length > 0) return breaks(regressions, `passed without it ${place}`);
  if (becameOf(failure, after) === 'recurs') return cannotKnow(reason('fits-one-environment', place));
  if (ranAnyTest(after) && !failsAgain(failure, after) && !judgesAllTests) return { holds: place };
  return {
    holds: '',
    notCovered: [
      `The fix ${place}: there the command fails on both sides (${listSome(after.keyLines.slice(0, 1))}).`,
    ],
  };
}

function readingOf(evidence: Evidence, experiment: RunExperiment): Reading | Ruling {
  const attempt = observe(evidence, experiment, `the run ${placeOf(experiment)}`);
  return isRuling(attempt) ? attempt : attempt.reading;
}

function passes(reading: Reading): boolean {
  return reading.exitCode === 0 || onlyFailsAfterTests(reading);
}

function placeOf({ conditions }: RunExperiment): string {
  return isElsewhere(conditions) ? PLACES[conditions] : "in the reporter's environment";
}
