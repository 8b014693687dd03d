import type { Machine } from '../../backends/backend.js';
import { TwinError } from '../../support/errors.js';
import { type CacheSpec, findCarried, keepSpooled, spool } from '../environment/carried.js';
import type { Session } from '../session.js';
import { startStep } from '../steps.js';
import { type Attempt, runAttempt } from './attempt.js';
import { conditionsFor } from './conditions.js';
import { speaksOfTime } from './series.js';
import { type Setting, settingKey, withDownloads } from './setting.js';

// Go renews the date of each entry that it reads, unless that is recent. On a fork, that copies the file.
const NEW_ENTRIES = { onlyChanged: true, modifiedMs: Date.UTC(2100, 0) };

/** The setting with the compile caches that an earlier run of it left, if any. */
export async function withKnownCompileCache(session: Session, setting: Setting): Promise<Setting> {
  if (setting.compileCache || setting.environment.compileCaches.length === 0) return setting;
  const found = await findCarried(session, await withDownloads(session, setting), compileCacheSpec(setting));
  return found ? { ...setting, compileCache: found } : setting;
}

/** Runs once, and gives later runs the compile caches that this one filled. */
export async function runAndKeepCompileCache(
  session: Session,
  known: Setting,
  label: string,
): Promise<{ attempt: Attempt; setting: Setting }> {
  startStep(session, `run the ${label}`);
  const setting = await withKnownCompileCache(session, known);
  const spec = compileCacheSpec(setting);
  let file: string | undefined;
  const afterwards = async (machine: Machine, attempt: Attempt): Promise<void> => {
    if (setting.compileCache || spec.paths.length === 0 || mayDependOnSpeed(attempt)) return;
    file = await unlessItFails(spool(session, machine, spec.paths, NEW_ENTRIES));
  };
  const attempt = await runAttempt(session, setting, { label, afterwards });
  if (!file) return { attempt, setting };
  const compileCache = await unlessItFails(
    keepSpooled(session, await withDownloads(session, setting), spec, file),
  );
  return { attempt, setting: { ...setting, compileCache } };
}

export async function withKnownDownloads(session: Session, setting: Setting): Promise<Setting> {
  const { environment } = setting;
  const downloads =
    environment.downloadCaches.length > 0
      ? await findCarried(session, environment, downloadsSpec(setting))
      : null;
  return downloads ? { ...setting, downloads } : setting;
}

/**
 * Lets a command that fetches its own tools (`npx`, Maven) online once, under the project layer's rules
 * and without `--env` values, and keeps its download caches alone. Null when that cannot help.
 */
export async function withFreshDownloads(session: Session, setting: Setting): Promise<Setting | null> {
  const { environment, conditions } = setting;
  const spec = downloadsSpec(setting);
  if (spec.paths.length === 0) return null;
  const { env } = await conditionsFor(session, environment.subject.capsule, {});
  // The real clock, because a certificate is not valid at every date.
  const online = { ...conditions, env, clock: null, network: environment.projectNetwork };
  const label = 'command online, for its downloads';
  startStep(session, `run the ${label}`);
  let file = '';
  const afterwards = async (machine: Machine): Promise<void> => {
    file = await spool(session, machine, spec.paths);
  };
  await runAttempt(
    session,
    { ...setting, conditions: online, compileCache: undefined },
    { label, afterwards },
  );
  const downloads = await unlessItFails(keepSpooled(session, environment, spec, file));
  return downloads ? { environment, conditions, downloads } : null;
}

/** A warm cache would cure a test that is merely too slow, and any patch would get the credit. */
function mayDependOnSpeed({ report, reading }: Attempt): boolean {
  return report.timedOut || speaksOfTime(reading);
}

function compileCacheSpec(setting: Setting): CacheSpec {
  return { title: 'compile caches', origin: settingKey(setting), paths: setting.environment.compileCaches };
}

function downloadsSpec({ environment, conditions }: Setting): CacheSpec {
  const origin = settingKey({
    environment,
    conditions: { ...conditions, network: environment.projectNetwork },
  });
  return { title: "the command's downloads", origin, paths: environment.downloadCaches };
}

async function unlessItFails<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof TwinError) return undefined;
    throw error;
  }
}
