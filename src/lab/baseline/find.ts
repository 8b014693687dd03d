import { printedSeeds } from '../../factors/seed.js';
import { differsInValues, type Reading, ranAnyTest } from '../../failure/index.js';
import { registryUrls } from '../../support/network/registries.js';
import { resultOf } from '../../verdict/attempts.js';
import { wasCutOffline } from '../attempts/attempt.js';
import { withFreshDownloads, withKnownCompileCache, withKnownDownloads } from '../attempts/caches.js';
import { recall } from '../attempts/remembered.js';
import { type Scenario, withConditions, withSituation } from '../attempts/scenario.js';
import type { Lab } from '../lab.js';
import {
  type Baseline,
  baselineOf,
  failuresIn,
  hasTimedOut,
  isSteady,
  type Search,
  topUp,
  withAttempts,
} from './baseline.js';
import { noteOnSeed, underPrintedSeed } from './seeds.js';
import { pursueChance } from './unsteady.js';
import { noteOn, tryVariants, variantsOf } from './variants.js';

/** A value that has two forms is seen to vary in this many runs 15 times in 16. */
const RUNS_TO_SEE_VALUES_VARY = 5;

/** Remembered runs that show the failure, else new ones. */
export async function recallOrFindFailure(
  lab: Lab,
  start: Scenario,
  failure: Reading,
  search: Search,
): Promise<Baseline> {
  const known = await withKnownDownloads(lab, start);
  const remembered = await recallFailure(lab, known, failure);
  if (remembered) return { ...remembered, scenario: await withKnownCompileCache(lab, remembered.scenario) };
  return withRecentRuns(lab, await findFailure(lab, known, failure, { ...search, recalls: true }));
}

/**
 * Runs the command. If the failure does not show each time, tries what else the reporter had: the command's
 * own downloads, other values of the factors, and luck. Gives the scenario that shows it best.
 */
export async function findFailure(
  lab: Lab,
  start: Scenario,
  failure: Reading | null,
  search: Search,
): Promise<Baseline> {
  const known = await withKnownDownloads(lab, start);
  const seeds = search.holdsSeed ? printedSeeds(start.environment.subject.capsule) : {};
  if (Object.keys(seeds).length > 0) lab.journal.note(noteOnSeed(seeds));
  const plain = await runWithDownloads(lab, baselineOf(withConditions(known, { seeds }), failure), search);
  if (!failure || hasTimedOut(plain)) return plain;
  const recent = await withRecentRuns(lab, plain);
  if (isSteady(recent)) return plain;
  return pursueFailure(lab, failuresIn(recent) > 0 ? recent : plain, search);
}

/** For a failure that did not show, or not each time. */
export async function pursueFailure(lab: Lab, begun: Baseline, search: Search): Promise<Baseline> {
  const { failure, attempts } = begun;
  const mayVary = failure && attempts.some(({ reading }) => differsInValues(failure, reading));
  const plain = mayVary ? await topUp(lab, begun, search.label, RUNS_TO_SEE_VALUES_VARY) : begun;
  if (mayVary && isSteady(plain)) return plain;
  const seeded = await underPrintedSeed(lab, plain, search);
  if (seeded !== plain && isSteady(seeded)) return { ...seeded, wasPursued: true };
  const { control, variant } =
    failuresIn(seeded) > 0 ? { control: seeded } : await tryVariants(lab, seeded, search);
  if (variant && isSteady(variant.baseline)) {
    lab.journal.note(noteOn(variant));
    return variant.baseline;
  }
  const hasPassed = control.attempts.some((attempt) => resultOf(control.failure, attempt) === 'passed');
  if (search.repeats === false || hasTimedOut(control) || !(hasPassed || failuresIn(control) > 0))
    return control;
  const lead = variant && { baseline: variant.baseline, words: variant.words };
  return { ...(await pursueChance(lab, control, search, lead)), wasPursued: true };
}

/** Every recent run of the scenario counts, so that asking again cannot make a failure look steady. */
async function withRecentRuns(lab: Lab, found: Baseline): Promise<Baseline> {
  const recent = failuresIn(found) > 0 ? await recall(lab, found.scenario) : [];
  return recent.length > found.attempts.length ? withAttempts(found, recent) : found;
}

async function recallFailure(lab: Lab, plain: Scenario, failure: Reading): Promise<Baseline | null> {
  const seen = baselineOf(plain, failure, await recall(lab, plain));
  if (failuresIn(seen) > 0) return seen;
  for (const variant of seen.attempts.length > 0 ? await variantsOf(lab, plain, seen.attempts) : []) {
    const scenario = await withSituation(lab, plain, variant.change);
    const other = baselineOf(scenario, failure, await recall(lab, scenario));
    if (!isSteady(other)) continue;
    lab.journal.note(noteOn(variant));
    return other;
  }
  return null;
}

/** The attempts, offline. If they were refused a host, the command gets its downloads and they are made again. */
export async function runWithDownloads(
  lab: Lab,
  start: Baseline,
  { label, count }: Search,
): Promise<Baseline> {
  let offline = await topUp(lab, start, label, 1);
  // Further runs would lack the same downloads.
  if (!(missedRegistry(lab, offline) && offline.attempts.some(wasCutOffline)))
    offline = await topUp(lab, offline, label, count);
  const hasRunTests = !start.failure && offline.attempts.every(({ reading }) => ranAnyTest(reading));
  const isSettled =
    (failuresIn(offline) > 0 || hasRunTests || hasTimedOut(offline)) && !missedRegistry(lab, offline);
  if (isSettled || !offline.attempts.some(wasCutOffline)) return offline;
  const downloaded = await withFreshDownloads(lab, offline.scenario);
  if (!downloaded) return topUp(lab, offline, label, count);
  // A host that is still needed is refused again, and only then is worth a note.
  for (const host of offline.attempts.flatMap(({ refusedHosts }) => refusedHosts))
    lab.journal.refusedHosts.delete(host);
  return topUp(lab, baselineOf(downloaded, start.failure), label, count);
}

/** A script can hide why it failed, so a run that lacked its downloads may only look like the failure. */
function missedRegistry({ registries }: Lab, { scenario, attempts }: Baseline): boolean {
  const hosts = registryUrls(registries).map((url) => new URL(url).hostname);
  const refused = attempts.flatMap((attempt) => attempt.refusedHosts);
  return !scenario.downloads && refused.some((host) => hosts.includes(host));
}
