import type { Capsule } from '../../capsule/schema.js';
import { Inconclusive } from '../../engine/inconclusive.js';
import { showingOf } from '../../engine/verdict.js';
import type { Reading } from '../../failure/index.js';
import { registryUrls } from '../../support/network/registries.js';
import type { Session } from '../session.js';
import { startStep } from '../steps.js';
import { type Attempt, runAttempt, wasCutOffline } from './attempt.js';
import {
  runAndKeepCompileCache,
  withFreshDownloads,
  withKnownCompileCache,
  withKnownDownloads,
} from './caches.js';
import { recall, remember } from './remembered.js';
import { runSeries } from './series.js';
import type { Setting } from './setting.js';

const SAME_TIME_MS = 15 * 60_000;
const MIN_TERMINAL_TIMEOUT_MS = 20_000;

/** Runs of the command without a fix. */
export interface Baseline {
  setting: Setting;
  attempts: Attempt[];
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
export async function recallOrFindFailure(
  session: Session,
  start: Setting,
  search: Search,
): Promise<Baseline> {
  const known = await withKnownDownloads(session, start);
  for (const setting of [known, ...variantsOf(session, known)]) {
    const attempts = await recall(session, setting);
    if (showsFailure(attempts, search)) {
      noteVariant(session, known, setting);
      return { setting: await withKnownCompileCache(session, setting), attempts, cached: true };
    }
  }
  const found = await findFailure(session, known, search);
  const recent = showsFailure(found.attempts, search) ? await recall(session, found.setting) : [];
  return recent.length > found.attempts.length ? { ...found, attempts: recent } : found;
}

/**
 * Runs the command. If the failure does not show, tries what else the reporter had: the command's own
 * downloads, the time of capture, a terminal. Gives the first setting that shows it, else the plain one.
 */
export async function findFailure(session: Session, start: Setting, search: Search): Promise<Baseline> {
  let plain = await runFirst(session, await withKnownDownloads(session, start), search);
  // Further runs would lack the same downloads.
  if (!(missedRegistry(session, plain) && plain.attempts.some(wasCutOffline))) {
    plain = await runRest(session, plain, search);
  }
  if (isSettled(plain, search) && !missedRegistry(session, plain)) return plain;
  if (plain.attempts.some(wasCutOffline)) {
    plain = await runWithDownloads(session, plain, search);
    if (isSettled(plain, search)) return plain;
  }
  for (const variant of search.failure ? variantsOf(session, plain.setting) : []) {
    if (await showsOnce(session, variant, plain, search)) {
      noteVariant(session, plain.setting, variant);
      // The run that chose the variant is not counted, or a flaky test would get a free extra chance.
      return runFrom(session, variant, search);
    }
  }
  return plain;
}

/** Tops the baseline up to `count` runs. */
export async function withControlRuns(
  session: Session,
  baseline: Baseline,
  search: Search,
): Promise<Baseline> {
  const more = await runSeries(session, baseline.setting, {
    ...search,
    count: search.count - baseline.attempts.length,
  });
  await remember(baseline.setting, more);
  return {
    ...baseline,
    attempts: [...baseline.attempts, ...more],
    cached: baseline.cached && more.length === 0,
  };
}

/** One run of a tree without the fix, which a later verdict need not repeat. */
export async function runOnceOrRecall(session: Session, setting: Setting, label: string): Promise<Attempt> {
  const recalled = (await recall(session, setting)).at(-1);
  if (recalled) return recalled;
  startStep(session, `run the ${label}`);
  const attempt = await runAttempt(session, setting, { label });
  await remember(setting, [attempt]);
  return attempt;
}

async function runFrom(session: Session, start: Setting, search: Search): Promise<Baseline> {
  return runRest(session, await runFirst(session, start, search), search);
}

async function runFirst(session: Session, start: Setting, search: Search): Promise<Baseline> {
  const { attempt, setting } = await runAndKeepCompileCache(session, start, search.label);
  await remember(setting, [attempt]);
  return { setting, attempts: [attempt], cached: false };
}

async function runRest(session: Session, begun: Baseline, search: Search): Promise<Baseline> {
  const hasTimedOut = begun.attempts.some(({ report }) => report.timedOut);
  return hasTimedOut ? begun : withControlRuns(session, begun, search);
}

async function runWithDownloads(session: Session, offline: Baseline, search: Search): Promise<Baseline> {
  const downloaded = await withFreshDownloads(session, offline.setting);
  if (!downloaded) return runRest(session, offline, search);
  // A host that is still needed is refused again, and only then is worth a note.
  for (const host of offline.attempts.flatMap(({ refusedHosts }) => refusedHosts)) {
    session.refusedHosts.delete(host);
  }
  return runFrom(session, downloaded, search);
}

function isSettled({ attempts }: Baseline, search: Search): boolean {
  return showsFailure(attempts, search) || attempts.some(({ report }) => report.timedOut);
}

/** A script can hide why it failed, so a run that lacked its downloads may only look like the failure. */
function missedRegistry({ registries }: Session, { setting, attempts }: Baseline): boolean {
  const hosts = registryUrls(registries).map((url) => new URL(url).hostname);
  const refused = attempts.flatMap((attempt) => attempt.refusedHosts);
  return !setting.downloads && refused.some((host) => hosts.includes(host));
}

function showsFailure(attempts: Attempt[], { failure }: Search): boolean {
  return attempts.some((attempt) => showingOf(failure, attempt) === 'same-failure');
}

async function showsOnce(
  session: Session,
  variant: Setting,
  plain: Baseline,
  search: Search,
): Promise<boolean> {
  // On a terminal some runners wait for a key, so that try gets little time.
  const usualMs = Math.max(...plain.attempts.map(({ report }) => report.durationMs));
  const { timeoutMs, terminal } = variant.conditions;
  const limit = terminal ? Math.min(timeoutMs, MIN_TERMINAL_TIMEOUT_MS + 3 * usualMs) : timeoutMs;
  const trial = { ...variant, conditions: { ...variant.conditions, timeoutMs: limit } };
  const label = `${search.label} ${terminal ? 'on a terminal' : 'at the time of capture'}`;
  const steps = session.steps.length;
  try {
    return showsFailure(await runSeries(session, trial, { ...search, label, count: 1 }), search);
  } catch (error) {
    if (!(error instanceof Inconclusive) || error.code !== 'setup-failed') throw error;
    const why = session.steps.splice(steps).at(-1)?.outputTail;
    session.notes.add(`twin could not try the ${label}: ${why}`);
    return false;
  }
}

function variantsOf(session: Session, { environment, conditions, downloads }: Setting): Setting[] {
  const { capsule } = environment.subject;
  const changes = [
    ...(mayTryCaptureTime(session, capsule) ? [{ clock: new Date(capsule.createdAt).toISOString() }] : []),
    ...(capsule.command.terminal ? [{ terminal: true }] : []),
  ];
  return changes.map((change) => ({ environment, downloads, conditions: { ...conditions, ...change } }));
}

function mayTryCaptureTime({ options }: Session, { createdAt }: Capsule): boolean {
  const period = (ms: number): number => Math.floor(ms / SAME_TIME_MS);
  return (options.clock ?? 'auto') === 'auto' && period(Date.parse(createdAt)) !== period(Date.now());
}

function noteVariant({ notes }: Session, plain: Setting, { conditions }: Setting): void {
  if (conditions.clock !== plain.conditions.clock) {
    notes.add(
      `The failure did not show on today's clock, so attempts start at the time of capture, ${conditions.clock}.`,
    );
  }
  if (conditions.terminal)
    notes.add('The failure did not show through a pipe, so attempts run on a terminal.');
}
