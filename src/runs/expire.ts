import { rm, stat, writeFile } from 'node:fs/promises';
import { statePath } from '../support/home.js';
import { listFolder } from '../support/json-file.js';
import { isActive, listRunIds, readRecord, runPath } from './record.js';

const HOUR_MS = 60 * 60 * 1000;
export const RECORD_LIFETIME_DAYS = 14;
const MAX_RECORDS = 1000;

/** Sweeps at most once an hour. Never rejects: a sweep that fails is no reason to fail a run. */
export async function expireRunsIfDue(): Promise<void> {
  const stamp = statePath('runs', 'last-sweep');
  if (Date.now() - (await modifiedAt(stamp)) < HOUR_MS) return;
  await writeFile(stamp, '', { mode: 0o600 })
    .then(() => expireRuns())
    .catch(() => {});
}

/** Removes old records and logs, and answers how many. Saved edits (`*.patch`) stay. */
export async function expireRuns(maxRecords: number = MAX_RECORDS): Promise<number> {
  const runs = await Promise.all(
    listRunIds().map(async (id) => ({ id, changedAt: await modifiedAt(runPath(id, 'run.json')) })),
  );
  const oldestKept = Date.now() - RECORD_LIFETIME_DAYS * 24 * HOUR_MS;
  const expired = runs
    .filter(({ changedAt }) => changedAt > 0)
    .sort((a, b) => b.changedAt - a.changedAt)
    .filter(({ changedAt }, rank) => rank >= maxRecords || changedAt < oldestKept);
  let removed = 0;
  for (const { id } of expired) {
    if (await readRecord(id).then(isActive, () => false)) continue;
    await removeRun(id);
    removed += 1;
  }
  return removed;
}

async function removeRun(id: string): Promise<void> {
  const names = listFolder(runPath(id));
  const unwanted = names.filter((name) => !name.endsWith('.patch'));
  const paths = unwanted.length === names.length ? [runPath(id)] : unwanted.map((name) => runPath(id, name));
  for (const path of paths) await rm(path, { recursive: true, force: true });
}

function modifiedAt(path: string): Promise<number> {
  return stat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => 0,
  );
}
