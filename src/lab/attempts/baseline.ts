import type { Capsule } from '../../capsule/schema.js';
import type { Reading } from '../../failure/index.js';
import { registryUrls } from '../../support/network/registries.js';
import { type Attempt, resultOf } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { wasCutOffline } from './attempt.js';
import {
  runAndKeepCompileCache,
  withFreshDownloads,
  withKnownCompileCache,
  withKnownDownloads,
} from './caches.js';
import { recall, remember } from './remembered.js';
import type { Scenario } from './scenario.js';
import { runSeries } from './series.js';

const SAME_TIME_MS = 15 * 60_000;
const MIN_TERMINAL_TIMEOUT_MS = 20_000;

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
  for (const scenario of [known, ...variantsOf(lab, known)]) {
    const attempts = await recall(lab, scenario);
    if (showsFailure(attempts, search)) {
      noteVariant(lab, known, scenario);
      return { scenario: await withKnownCompileCache(lab, scenario), attempts, cached: true };
    }
  }
  const found = await findFailure(lab, known, search);
  const recent = showsFailure(found.attempts, search) ? await recall(lab, found.scenario) : [];
  return recent.length > found.attempts.length ? { ...found, attempts: recent } : found;
}

/**
 * Runs the command. If the failure does not show, tries what else the reporter had: the command's own
 * downloads, the time of capture, a terminal. Gives the first scenario that shows it, else the plain one.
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
  for (const variant of search.failure ? variantsOf(lab, plain.scenario) : []) {
    if (await showsOnce(lab, variant, plain, search)) {
      noteVariant(lab, plain.scenario, variant);
      // The run that chose the variant is not counted, or a flaky test would get a free extra chance.
      return runFrom(lab, variant, search);
    }
  }
  return plain;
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

async function showsOnce(lab: Lab, variant: Scenario, plain: Baseline, search: Search): Promise<boolean> {
  // On a terminal some runners wait for a key, so that try gets little time.
  const usualMs = Math.max(...plain.attempts.map(({ report }) => report.durationMs));
  const { timeoutMs, terminal } = variant.conditions;
  const limit = terminal ? Math.min(timeoutMs, MIN_TERMINAL_TIMEOUT_MS + 3 * usualMs) : timeoutMs;
  const trial = { ...variant, conditions: { ...variant.conditions, timeoutMs: limit } };
  const label = `${search.label} ${terminal ? 'on a terminal' : 'at the time of capture'}`;
  const steps = lab.journal.steps.length;
  try {
    return showsFailure((await runSeries(lab, trial, { ...search, label, count: 1 })).attempts, search);
  } catch (error) {
    if (!(error instanceof LabFailure) || error.code !== 'setup-failed') throw error;
    const why = lab.journal.steps.splice(steps).at(-1)?.outputTail;
    lab.journal.note(`twin could not try the ${label}: ${why}`);
    return false;
  }
}

function variantsOf(lab: Lab, { environment, conditions, downloads }: Scenario): Scenario[] {
  const { capsule } = environment.subject;
  const changes = [
    ...(mayTryCaptureTime(lab, capsule) ? [{ clock: new Date(capsule.createdAt).toISOString() }] : []),
    ...(capsule.command.terminal ? [{ terminal: true }] : []),
  ];
  return changes.map((change) => ({ environment, downloads, conditions: { ...conditions, ...change } }));
}

function mayTryCaptureTime({ options }: Lab, { createdAt }: Capsule): boolean {
  const period = (ms: number): number => Math.floor(ms / SAME_TIME_MS);
  return (options.clock ?? 'auto') === 'auto' && period(Date.parse(createdAt)) !== period(Date.now());
}

function noteVariant({ journal }: Lab, plain: Scenario, { conditions }: Scenario): void {
  if (conditions.clock !== plain.conditions.clock) {
    journal.note(
      `The failure did not show on today's clock, so attempts start at the time of capture, ${conditions.clock}.`,
    );
  }
  if (conditions.terminal)
    journal.note('The failure did not show through a pipe, so attempts run on a terminal.');
}
