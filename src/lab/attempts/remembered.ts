import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasErrorCode } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import { builtFile, twinVersion } from '../../support/package.js';
import type { Attempt } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { type Scenario, scenarioKey } from './scenario.js';

const MAX_AGE_MS = 15 * 60_000;
const HOUR_MS = 60 * 60_000;

/** A failure can depend on the time of day, so a run speaks only for the next minutes of its own hour. */
export function isFresh(ranAtMs: number, nowMs: number): boolean {
  const age = nowMs - ranAtMs;
  return age >= 0 && age < MAX_AGE_MS && Math.floor(ranAtMs / HOUR_MS) === Math.floor(nowMs / HOUR_MS);
}

/** Recent runs of exactly this scenario, by any twin process of this user, oldest first. */
export async function recall(lab: Lab, scenario: Scenario): Promise<Attempt[]> {
  if (lab.options.cache === false) return [];
  const prefix = prefixOf(scenario);
  const names = (await stored()).filter(
    (name) => name.startsWith(prefix) && isFresh(ranAt(name), Date.now()),
  );
  const texts = await Promise.all(
    names.sort().map((name) => readFile(join(folder(), name), 'utf8').catch(() => null)),
  );
  return texts.flatMap((text) => (text === null ? [] : JSON.parse(text)));
}

/** Runs that disagree are kept too, so that asking again cannot turn a flaky test into a steady one. */
export async function remember(scenario: Scenario, attempts: Attempt[]): Promise<void> {
  const finished = attempts.filter(({ report, exceeded }) => !report.timedOut && !exceeded);
  if (finished.length === 0) return;
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  const now = Date.now();
  const expired = (await stored()).filter((name) => now - ranAt(name) > MAX_AGE_MS);
  await Promise.all(expired.map((name) => rm(join(folder(), name), { force: true })));
  const startedMs = now - Math.max(...finished.map(({ report }) => report.durationMs));
  const name = `${prefixOf(scenario)}.${startedMs}.${randomUUID()}`;
  const draft = join(folder(), `draft-${name}`);
  try {
    await writeFile(draft, JSON.stringify(finished));
    await rename(draft, join(folder(), name));
  } catch (error) {
    // On a full disk the runs are only repeated next time.
    if (!hasErrorCode(error, 'ENOSPC', 'EDQUOT')) throw error;
  }
}

function folder(): string {
  return cachePath('baselines');
}

function stored(): Promise<string[]> {
  return readdir(folder()).catch(() => []);
}

/** Another build of twin may read output differently. */
function prefixOf(scenario: Scenario): string {
  return keyOf(scenarioKey(scenario), twinVersion, builtFile(''));
}

function ranAt(name: string): number {
  return Number(name.split('.')[1]);
}
