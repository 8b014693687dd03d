import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../../backends/backend.js';
import { backendNames, openBackend } from '../../backends/index.js';
import { explain, TwinError } from '../../support/errors.js';
import { cachePath } from '../../support/home.js';
import { listFolder, readJson, writeJson } from '../../support/json-file.js';

export interface CacheEntry {
  /** A backend's name for one of its layers, and `downloads` for toolchains and fetched commits. */
  place: string;
  title: string;
  bytes: number;
  lastUsedMs: number;
  /** False when a machine is using it. */
  remove(): Promise<boolean>;
}

interface CacheListing {
  entries: CacheEntry[];
  /** Backends that hold layers and could not be asked. */
  problems: string[];
}

/** Lets `twin cache` know of a backend without having to contact each one. */
export async function markBackendUsed({ name }: Backend): Promise<void> {
  await mkdir(cachePath('backends'), { recursive: true });
  await writeFile(cachePath('backends', name), '');
}

/** Everything cached, least recently used first. */
export async function listCache(): Promise<CacheListing> {
  const listing: CacheListing = { entries: [], problems: [] };
  const backends: Backend[] = [];
  for (const name of listFolder(cachePath('backends')).filter((each) => backendNames.includes(each))) {
    try {
      const backend = await openBackend(name);
      backends.push(backend);
      for (const { key, ...layer } of await backend.listLayers()) {
        listing.entries.push({ place: name, ...layer, remove: () => backend.removeLayer(key) });
      }
    } catch (error) {
      if (!(error instanceof TwinError)) throw error;
      listing.problems.push(`${name}: ${explain(error)}`);
    }
  }
  const supplies = await Promise.all(
    listFolder(cachePath('supplies')).map((name) => supplyEntry(name, backends)),
  );
  listing.entries.push(...supplies.flat());
  listing.entries.sort((one, other) => one.lastUsedMs - other.lastUsedMs);
  return listing;
}

async function supplyEntry(name: string, backends: Backend[]): Promise<CacheEntry[]> {
  const path = cachePath('supplies', name);
  const lastUsedMs = (await stat(path).catch(() => null))?.mtimeMs;
  if (lastUsedMs === undefined) return [];
  const sizeFile = cachePath('sizes', `${name}.json`);
  const remove = async (): Promise<boolean> => {
    const inUse = await Promise.all(backends.map((backend) => backend.suppliesInUse?.() ?? []));
    if (inUse.flat().some((used) => join(used, '/').startsWith(join(path, '/')))) return false;
    // Renamed first, so that nobody finds half of it.
    const leaving = cachePath('building', `leaving-${randomUUID()}`);
    await mkdir(cachePath('building'), { recursive: true });
    await rename(path, leaving).catch(() => {});
    await Promise.all([leaving, sizeFile].map((each) => rm(each, { recursive: true, force: true })));
    return true;
  };
  const title = name.replace(/-[0-9a-f]{12,}$/, '');
  return [{ place: 'downloads', title, bytes: await sizeOf(path, sizeFile), lastUsedMs, remove }];
}

/** A supplied folder never changes, so it is measured once. */
async function sizeOf(path: string, sizeFile: string): Promise<number> {
  const known = readJson<number>(sizeFile);
  if (known !== null) return known;
  const bytes = await bytesUnder(path);
  try {
    await mkdir(cachePath('sizes'), { recursive: true });
    writeJson(sizeFile, bytes);
  } catch {
    // On a full disk, which is when one prunes, it is measured again next time.
  }
  return bytes;
}

async function bytesUnder(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const names = await readdir(path).catch(() => []);
  const sizes = await Promise.all(names.map((name) => bytesUnder(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}
