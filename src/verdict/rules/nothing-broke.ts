import { findBreakage, isFromRunner, onlyFailsAfterTests, type Reading } from '../../failure/index.js';
import { listSome } from '../../support/list-some.js';
import { wholeReadingOf } from '../attempts.js';
import { type Evidence, run, seriesOf } from '../evidence.js';
import { type Holds, isRuling, observe, type Rule, type Ruling } from '../ruling.js';
import { breaks, droppedTests, runsLess } from './breakage.js';
import { ORIGINAL_CHECKS } from './original-checks.js';
import { passesElsewhere } from './other-conditions.js';
import { passesOnOtherRuntimes } from './other-runtimes.js';
import { NAMED } from './pass.js';
import { widerTestsPass } from './wider-tests.js';

const PARTS: Rule[] = [
  commandsOtherTestsPass,
  ({ suite }) => suite ?? { holds: '' },
  widerTestsPass,
  passesElsewhere,
  passesOnOtherRuntimes,
];

/** Rule 5: what passed without the fix passes with it, near the change and away from the reporter's settings. */
export function nothingBroke(evidence: Evidence): Ruling {
  const held: Holds[] = [];
  for (const part of PARTS) {
    const ruling = part(evidence);
    if (!('holds' in ruling)) return ruling;
    held.push(ruling);
  }
  return {
    holds: held
      .map(({ holds }) => holds)
      .filter(Boolean)
      .join(' '),
    notCovered: held.flatMap(({ notCovered }) => notCovered ?? []),
  };
}

/** The command's own other tests: those that the caller did not choose, and those that the fix takes away. */
function commandsOtherTestsPass(evidence: Evidence): Ruling {
  const [before] = seriesOf(evidence, run('unfixed')).attempts.map(wholeReadingOf);
  const withFix = seriesOf(evidence, run('fixed')).attempts.map(wholeReadingOf);
  const [after] = withFix;
  if (!before || !after) return { holds: '' };
  const broken = withFix
    .filter((reading) => !onlyFailsAfterTests(reading))
    .flatMap((reading) => {
      const breakage = findBreakage(before, reading);
      return [...breakage.broken, ...breakage.unexplained];
    })
    // A stage that the failing tests kept from running was compared with the change's base.
    .filter(({ failure }) => !evidence.suite || (failure && isFromRunner(failure)));
  if (broken.length > 0) return breaks(broken, 'passed without the fix');

  const [original] = seriesOf(evidence, ORIGINAL_CHECKS).attempts.map(wholeReadingOf);
  const dropped = original ? keepsWhatItBreaks(evidence, before, original, after) : { holds: '' };
  if (!('holds' in dropped)) return dropped;
  const passedIn = (readings: (typeof before)[]): string[] =>
    readings.flatMap(({ tests }) =>
      tests.filter(({ status }) => status === 'passed').map(({ name }) => name),
    );
  const ran = new Set([
    ...passedIn(original ? [...withFix, original] : withFix),
    ...(original?.failures.map(({ name }) => name) ?? []),
  ]);
  const unseen =
    ran.size > 0 && passedIn(withFix).length > 0 ? passedIn([before]).filter((name) => !ran.has(name)) : [];
  const stillFailing = after.failures.filter(({ kind }) => kind === 'test').map(({ name }) => name);
  const notCovered = [
    ...(dropped.notCovered ?? []),
    ...(unseen.length > 0
      ? [`These tests passed without the fix, and were not seen to run with it: ${listSome(unseen)}.`]
      : []),
    ...(stillFailing.length > 0 && !evidence.suite
      ? [`These tests fail on both sides, and were not chosen: ${listSome(stillFailing)}.`]
      : []),
  ];
  return { holds: '', notCovered };
}

/** Where fewer tests run, only their names tell one that was merged into another from one that was silenced. */
function keepsWhatItBreaks(evidence: Evidence, before: Reading, original: Reading, after: Reading): Ruling {
  if (original.exitCode === 0 || !runsLess(after, original))
    return droppedTests(evidence, { before, original, after }, ORIGINAL_CHECKS);
  const named = observe(evidence, NAMED, 'the run that names the tests');
  if (isRuling(named)) return named;
  const isUsable = named.report.outcome === 'pass';
  return droppedTests(
    evidence,
    { before, original, after: isUsable ? wholeReadingOf(named) : after },
    ORIGINAL_CHECKS,
  );
}
