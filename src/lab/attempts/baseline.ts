import type { Reading } from '../../failure/index.js';
import { budgetMsOf } from '../../runs/options.js';
import { registryUrls } from '../../support/network/registries.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { runAttempt, wasCutOffline } from './attempt.js';
import {
  runAndKeepCompileCache,
  withFreshDownloads,
  withKnownCompileCache,
  withKnownDownloads,
} from './caches.js';
import { recall, remember } from './remembered.js';
import { type Scenario, withSituation } from './scenario.js';
import { runSeries } from './series.js';
import { noteOn, type Variant, variantsOf } from './variants.js';

/** So many of the reporter's own values are tried even where one run outlasts the budget. */
const ALWAYS_TRIED = 2;
const RUNS_BEFORE_BLAME = 2;
const MIN_TRY_MS = 20_000;

/** Runs of the command without a fix. */
export interface Baseline {
  scenario: Scenario;
  attempts: Attempt[];
  crowded?: Attempt[];
  /** Whether all of them were remembered from earlier runs. */
  cached: boolean;
}

interface Search {
  label: string;
  /** Null for a capsule that recorded a pass. */
  failure: Reading | null;
  count: number;
}

/** Remembered runs that show the failure, else new ones. */
export async function recallOrFindFailure(lab: Lab, start: Scenario, search: Search): Promise<Baseline> {
  const known = await withKnownDownloads(lab, start);
  const remembered = await recallFailure(lab, known, search);
  if (remembered)
    return { ...remembered, scenario: await withKnownCompileCache(lab, remembered.scenario), cached: true };
  const found = await findFailure(lab, known, search);
  const recent = showsFailure(found.attempts, search) ? await recall(lab, found.scenario) : [];
  return recent.length > found.attempts.length ? { ...found, attempts: recent } : found;
}

/**
 * Runs the command. If the failure does not show, tries what else the reporter had: the command's own
 * downloads, then other values of the factors. Gives the first scenario that shows it, else the plain one.
 */
export async function findFailure(lab: Lab, start: Scenario, search: Search): Promise<Baseline> {
  let plain = await runFirst(lab, await withKnownDownloads(lab, start), search);
  // Further runs would lack the same downloads.
  if (!(missedRegistry(lab, plain) && plain.attempts.some(wasCutOffline))) {
    plain = await runRest(lab, plain, search);
  }
  if (isSettled(plain, search) && !missedRegistry(lab, plain)) return plain;
  if (plain.attempts.some(wasCutOffline)) {
    plain = await runWithDownloads(lab, plain, search);
    if (isSettled(plain, search)) return plain;
  }
  return search.failure ? tryVariants(lab, plain, search) : plain;
}

async function recallFailure(
  lab: Lab,
  plain: Scenario,
  search: Search,
): Promise<Omit<Baseline, 'cached'> | null> {
  const seen = await recall(lab, plain);
  if (showsFailure(seen, search)) return { scenario: plain, attempts: seen };
  for (const variant of seen.length > 0 ? await variantsOf(lab, plain, seen) : []) {
    const scenario = await withSituation(lab, plain, variant.change);
    const attempts = await recall(lab, scenario);
    if (!showsFailure(attempts, search)) continue;
    lab.journal.note(noteOn(variant));
    return { scenario, attempts };
  }
  return null;
}

async function tryVariants(lab: Lab, first: Baseline, search: Search): Promise<Baseline> {
  const usualMs = Math.max(...first.attempts.map(({ report }) => report.durationMs));
  const deadline = performance.now() + budgetMsOf(lab.options);
  const [tried, untried]: [string[], string[]] = [[], []];
  for (const variant of await variantsOf(lab, first.scenario, first.attempts)) {
    const isAlwaysTried = !variant.isGuess && tried.length < ALWAYS_TRIED;
    if (!isAlwaysTried && performance.now() + usualMs > deadline) {
      untried.push(variant.words);
      continue;
    }
    const { scenario, shows } = await tryOnce(lab, first.scenario, variant, { ...search, usualMs });
    if (scenario) tried.push(variant.words);
    if (!scenario || !shows) continue;
    // A flaky test would otherwise be put down to the variant.
    const plain = await withControlRuns(lab, first, { ...search, count: RUNS_BEFORE_BLAME });
    if (showsFailure(plain.attempts, search)) return plain;
    lab.journal.note(noteOn(variant));
    // The run that chose the variant is not counted, or a flaky test would get a free extra chance.
    return runFrom(lab, scenario, search);
  }
  if (tried.length > 0) lab.journal.note(`Nor did the failure show with: ${tried.join('; ')}.`);
  if (untried.length > 0) lab.journal.note(`The budget left no time to try: ${untried.join('; ')}.`);
  return first;
}

/** Tops the baseline up to `count` runs. */
async function withControlRuns(lab: Lab, baseline: Baseline, search: Search): Promise<Baseline> {
  const { attempts: more, crowded } = await runSeries(lab, baseline.scenario, {
    ...search,
    count: search.count - baseline.attempts.length,
  });
  await remember(baseline.scenario, more);
  return {
    ...baseline,
    attempts: [...baseline.attempts, ...more],
    crowded,
    cached: baseline.cached && more.length === 0,
  };
}

async function runFrom(lab: Lab, start: Scenario, search: Search): Promise<Baseline> {
  return runRest(lab, await runFirst(lab, start, search), search);
}

async function runFirst(lab: Lab, start: Scenario, search: Search): Promise<Baseline> {
  const { attempt, scenario } = await runAndKeepCompileCache(lab, start, search.label);
  await remember(scenario, [attempt]);
  return { scenario, attempts: [attempt], cached: false };
}

async function runRest(lab: Lab, begun: Baseline, search: Search): Promise<Baseline> {
  const hasTimedOut = begun.attempts.some(({ report }) => report.timedOut);
  return hasTimedOut ? begun : withControlRuns(lab, begun, search);
}

async function runWithDownloads(lab: Lab, offline: Baseline, search: Search): Promise<Baseline> {
  const downloaded = await withFreshDownloads(lab, offline.scenario);
  if (!downloaded) return runRest(lab, offline, search);
  // A host that is still needed is refused again, and only then is worth a note.
  for (const host of offline.attempts.flatMap(({ refusedHosts }) => refusedHosts)) {
    lab.journal.refusedHosts.delete(host);
  }
  return runFrom(lab, downloaded, search);
}

function isSettled({ attempts }: Baseline, search: Search): boolean {
  return showsFailure(attempts, search) || attempts.some(({ report }) => report.timedOut);
}

/** A script can hide why it failed, so a run that lacked its downloads may only look like the failure. */
function missedRegistry({ registries }: Lab, { scenario, attempts }: Baseline): boolean {
  const hosts = registryUrls(registries).map((url) => new URL(url).hostname);
  const refused = attempts.flatMap((attempt) => attempt.refusedHosts);
  return !scenario.downloads && refused.some((host) => hosts.includes(host));
}

function showsFailure(attempts: Attempt[], { failure }: Search): boolean {
  return attempts.some((attempt) => resultOf(failure, attempt) === 'same-failure');
}

/** There is no scenario where the variant could not be set up or applied. */
async function tryOnce(
  lab: Lab,
  plain: Scenario,
  { change, words }: Variant,
  search: Search & { usualMs: number },
): Promise<{ scenario?: Scenario; shows?: boolean }> {
  const journal = lab.journal.quiet();
  const label = `${search.label} with ${words}`;
  lab.journal.startStep(`run the ${label}`);
  try {
    const scenario = await withSituation({ ...lab, journal }, plain, change);
    const trial = { ...scenario, limitMs: limitOfTry(scenario, search.usualMs) };
    const attempt = await runAttempt({ ...lab, journal }, trial, { label });
    const shows = showsFailure([attempt], search);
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
