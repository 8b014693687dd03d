import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { megabyte } from '../../backends/limits.js';
import { expireRuns } from '../../runs/expire.js';
import { isActive, listRunIds, readRecord } from '../../runs/record.js';
import { cachePath } from '../../support/home.js';
import { listFolder } from '../../support/json-file.js';
import { whilePruning } from '../../support/prune-lock.js';
import { setting } from '../../support/setting.js';
import { type CacheEntry, listCache } from './entries.js';

const DEFAULT_LIMIT_MB = 20 * 1024;
// File times come from a coarser clock than run records do.
const CLOCK_SLACK_MS = 1000;
const ABANDONED_MS = 60 * 60_000;

interface Pruned {
  removed: number;
  freedBytes: number;
  remainingBytes: number;
  problems: string[];
}

export function cacheLimitBytes(): number {
  return setting('TWIN_MAX_CACHE_MB', DEFAULT_LIMIT_MB) * megabyte;
}

export function totalBytes(entries: CacheEntry[]): number {
  return entries.reduce((sum, entry) => sum + entry.bytes, 0);
}

/** Drops the least recently used entries until the rest fit. What a machine or a run is using stays. */
export async function shrinkCache(maxBytes: number): Promise<Pruned> {
  const before = await listCache();
  let after = before;
  if (totalBytes(before.entries) > maxBytes || maxBytes === 0) {
    // A machine that ended by itself may hold unsaved edits in a layer.
    await (await import('../../machines/find.js')).listMachines();
    await whilePruning(() => removeUnused(maxBytes));
    after = await listCache();
  }
  const remainingBytes = totalBytes(after.entries);
  return {
    removed: before.entries.length - after.entries.length,
    freedBytes: totalBytes(before.entries) - remainingBytes,
    remainingBytes,
    problems: after.problems,
  };
}

/** Shrinks the cache, and clears what killed builds and old runs left. */
export async function pruneCache(maxBytes: number): Promise<Pruned> {
  const pruned = await shrinkCache(maxBytes);
  for (const name of listFolder(cachePath('building'))) {
    const path = cachePath('building', name);
    const changedMs = (await stat(path).catch(() => null))?.mtimeMs ?? 0;
    const isAbandoned = !existsSync(`${path}.lock`) && Date.now() - changedMs > ABANDONED_MS;
    if (isAbandoned) await rm(path, { recursive: true, force: true });
  }
  await expireRuns();
  return pruned;
}

async function removeUnused(maxBytes: number): Promise<void> {
  const inUseSince = await earliestActiveRun();
  const { entries } = await listCache();
  let bytes = totalBytes(entries);
  for (const entry of entries) {
    if (entry.lastUsedMs >= inUseSince || (maxBytes > 0 && bytes <= maxBytes)) break;
    // A layer takes those built on it along, so the rest is counted afresh.
    if ((await entry.remove()) && maxBytes > 0) bytes = totalBytes((await listCache()).entries);
  }
}

/** Between two forks no machine holds a run's layers, but the run has used each since it began. */
async function earliestActiveRun(): Promise<number> {
  const records = await Promise.all(listRunIds().map((id) => readRecord(id).catch(() => null)));
  const starts = records.flatMap((record) =>
    record && isActive(record) ? Date.parse(record.startedAt) : [],
  );
  return Math.min(Date.now() + CLOCK_SLACK_MS, ...starts.map((start) => start - CLOCK_SLACK_MS));
}
