import type { Machine } from '../../backends/backend.js';
import { capturedEnv } from '../../factors/captured-env.js';
import { speaksOfTime } from '../../failure/index.js';
import { TwinError } from '../../support/errors.js';
import type { Attempt } from '../../verdict/attempts.js';
import { archiveFolders, type CacheSpec, findCarried, keepArchived } from '../environment/carried.js';
import type { Lab } from '../lab.js';
import { runAttempt } from './attempt.js';
import { type Scenario, scenarioKey, withDownloads } from './scenario.js';

// Go renews the date of each entry that it reads, unless that is recent. On a fork, that copies the file.
const NEW_ENTRIES = { onlyChanged: true, modifiedMs: Date.UTC(2100, 0) };

/** The scenario with the compile caches that an earlier run of it left, if any. */
export async function withKnownCompileCache(lab: Lab, scenario: Scenario): Promise<Scenario> {
  if (scenario.compileCache || scenario.environment.compileCaches.length === 0) return scenario;
  const found = await findCarried(lab, await withDownloads(lab, scenario), compileCacheSpec(scenario));
  return found ? { ...scenario, compileCache: found } : scenario;
}

/** Runs once, and gives later runs the compile caches that this one filled. */
export async function runAndKeepCompileCache(
  lab: Lab,
  known: Scenario,
  label: string,
): Promise<{ attempt: Attempt; scenario: Scenario }> {
  lab.journal.startStep(`run the ${label}`);
  const scenario = await withKnownCompileCache(lab, known);
  const spec = compileCacheSpec(scenario);
  let file: string | undefined;
  const afterwards = async (machine: Machine, attempt: Attempt): Promise<void> => {
    if (scenario.compileCache || spec.paths.length === 0 || mayDependOnSpeed(attempt)) return;
    file = await unlessItFails(archiveFolders(lab, machine, spec.paths, NEW_ENTRIES));
  };
  const attempt = await runAttempt(lab, scenario, { label, afterwards });
  if (!file) return { attempt, scenario };
  const compileCache = await unlessItFails(keepArchived(lab, await withDownloads(lab, scenario), spec, file));
  return { attempt, scenario: { ...scenario, compileCache } };
}

export async function withKnownDownloads(lab: Lab, scenario: Scenario): Promise<Scenario> {
  const { environment } = scenario;
  const downloads =
    environment.downloadCaches.length > 0
      ? await findCarried(lab, environment, downloadsSpec(scenario))
      : null;
  return downloads ? { ...scenario, downloads } : scenario;
}

/**
 * Lets a command that fetches its own tools (`npx`, Maven) online once, under the project layer's rules
 * and without `--env` values, and keeps its download caches alone. Null when that cannot help.
 */
export async function withFreshDownloads(lab: Lab, scenario: Scenario): Promise<Scenario | null> {
  const { environment, conditions } = scenario;
  const spec = downloadsSpec(scenario);
  if (spec.paths.length === 0) return null;
  const { env } = capturedEnv(environment.subject.capsule);
  // The real clock, because a certificate is not valid at every date.
  const online = { ...conditions, env, privateFiles: [], clock: null, network: environment.projectNetwork };
  const label = 'command online, for its downloads';
  lab.journal.startStep(`run the ${label}`);
  let file = '';
  const afterwards = async (machine: Machine): Promise<void> => {
    file = await archiveFolders(lab, machine, spec.paths);
  };
  await runAttempt(lab, { ...scenario, conditions: online, compileCache: undefined }, { label, afterwards });
  const downloads = await unlessItFails(keepArchived(lab, environment, spec, file));
  return downloads ? { environment, conditions, downloads } : null;
}

/** A warm cache would cure a test that is merely too slow, and any patch would get the credit. */
function mayDependOnSpeed({ report, reading }: Attempt): boolean {
  return report.timedOut || speaksOfTime(reading);
}

function compileCacheSpec(scenario: Scenario): CacheSpec {
  return {
    title: 'compile caches',
    origin: scenarioKey(scenario),
    paths: scenario.environment.compileCaches,
    tree: scenario.environment.subject.snapshot.tree,
  };
}

function downloadsSpec({ environment, conditions }: Scenario): CacheSpec {
  const origin = scenarioKey({
    environment,
    conditions: { ...conditions, seeds: {}, load: null, network: environment.projectNetwork },
  });
  return {
    title: "the command's downloads",
    origin,
    paths: environment.downloadCaches,
    tree: environment.subject.snapshot.tree,
  };
}

async function unlessItFails<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof TwinError) return undefined;
    throw error;
  }
}
