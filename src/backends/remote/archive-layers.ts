import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { cachedFolder } from '../../support/cached-folder.js';
import { hasErrorCode, TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import { listFolder, readJson, writeJson } from '../../support/json-file.js';
import type { CachedLayer, ForkSpec, Layer, LayerRecord, SuppliedLayer } from '../backend.js';
import type { GuestConnection } from '../guest/connection.js';
import { changedFiles, endLeftovers, markFiles, removedFiles } from './changes.js';
import { layerMissing, supplyArchive } from './supply-archive.js';

const orphanMs = 60 * 60_000;

interface Entry {
  key: string;
  record: LayerRecord;
  /** The name of the archive, which is written before its entry. */
  archive: string;
  removed: string[];
}

/**
 * Layers for a service that cannot keep any: archives in twin's cache, sent to each machine as it starts.
 * The host passes a machine's archive on and never opens it.
 */
export class ArchiveLayers {
  private readonly folder: string;
  private readonly users = new Map<GuestConnection, string[]>();

  constructor(backendName: string) {
    this.folder = cachePath(backendName, 'layers');
  }

  find(key: string): LayerRecord | null {
    const entry = readJson<Entry>(this.entryPath(key));
    if (!entry || !this.statOf(entry.archive)) return null;
    utimesSync(join(this.folder, entry.archive), new Date(), new Date());
    return entry.record;
  }

  list(): CachedLayer[] {
    return this.entries().flatMap(({ key, record, archive }) => {
      const stats = this.statOf(archive);
      return stats ? [{ key, title: record.title, bytes: stats.size, lastUsedMs: stats.mtimeMs }] : [];
    });
  }

  /** Machines have copies, so only this process's own hold a layer back. */
  remove(key: string): boolean {
    if ([...this.users.values()].some((keys) => keys.includes(key))) return false;
    const entry = readJson<Entry>(this.entryPath(key));
    rmSync(this.entryPath(key), { force: true });
    if (entry) rmSync(join(this.folder, entry.archive), { force: true });
    this.removeOrphans();
    return true;
  }

  /** Puts the kit's folders and the stack on a machine whose agent has just started. */
  async furnish(connection: GuestConnection, kit: SuppliedLayer[], spec: ForkSpec): Promise<void> {
    this.hold(connection, spec.layers);
    for (const layer of [...kit, ...spec.layers]) await this.send(connection, layer);
    if (spec.purpose === 'build') await markFiles(connection);
  }

  /** Keeps layers in the cache for as long as a connection lasts. */
  hold(connection: GuestConnection, layers: Layer[]): void {
    this.users.set(
      connection,
      layers.map(({ key }) => key),
    );
    connection.closed.then(() => this.users.delete(connection));
  }

  /** Names the very build of a layer, since a rebuild keeps the key. */
  buildOf(key: string): string {
    const entry = readJson<Entry>(this.entryPath(key));
    if (!entry) throw layerMissing(`the layer ${key}`);
    return entry.archive;
  }

  async commit(connection: GuestConnection, key: string, record: LayerRecord): Promise<void> {
    await endLeftovers(connection);
    const removed = await removedFiles(connection);
    const archive = `${randomUUID()}.tgz`;
    const replaced = readJson<Entry>(this.entryPath(key));
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      await pipeline(changedFiles(connection), createWriteStream(join(this.folder, archive)));
      writeJson(this.entryPath(key), { key, record, archive, removed } satisfies Entry);
    } catch (cause) {
      rmSync(join(this.folder, archive), { force: true });
      if (!hasErrorCode(cause, 'ENOSPC', 'EDQUOT')) throw cause;
      const hint = 'Free some space, for example with `twin cache prune`.';
      throw new TwinError('disk-full', `the disk that holds ${this.folder} is full`, { hint, cause });
    }
    if (replaced) rmSync(join(this.folder, replaced.archive), { force: true });
  }

  async send(connection: GuestConnection, layer: Layer): Promise<void> {
    if (layer.kind === 'supplied') {
      return connection.upload({ archive: { into: '/', tar: createReadStream(await packed(layer)) } });
    }
    const entry = readJson<Entry>(this.entryPath(layer.key));
    const file = entry && (await open(join(this.folder, entry.archive)).catch(() => null));
    if (!entry || !file) throw layerMissing(`the layer ${layer.key}`);
    const archive = { into: '/', tar: file.createReadStream() };
    await connection.upload({ remove: entry.removed, archive }).finally(() => archive.tar.destroy());
  }

  /** What a killed process left. A fresh archive may still be waiting for its entry. */
  private removeOrphans(): void {
    const wanted = new Set(this.entries().map(({ archive }) => archive));
    for (const name of listFolder(this.folder)) {
      const isOld = Date.now() - (this.statOf(name)?.mtimeMs ?? 0) > orphanMs;
      if (isOld && !name.endsWith('.json') && !wanted.has(name))
        rmSync(join(this.folder, name), { force: true });
    }
  }

  private entries(): Entry[] {
    const names = listFolder(this.folder).filter((name) => name.endsWith('.json'));
    return names.flatMap((name) => readJson<Entry>(join(this.folder, name)) ?? []);
  }

  private statOf(name: string): { size: number; mtimeMs: number } | undefined {
    return statSync(join(this.folder, name), { throwIfNoEntry: false });
  }

  private entryPath(key: string): string {
    return join(this.folder, `${keyOf(key)}.json`);
  }
}

/** Compressed once, since every machine is sent it. */
export async function packed(layer: SuppliedLayer): Promise<string> {
  const { path } = await cachedFolder(`packed-${keyOf(layer.key, layer.guestPath)}`, async (folder) =>
    pipeline(
      await supplyArchive(layer),
      createGzip({ level: 1 }),
      createWriteStream(join(folder, 'all.tgz')),
    ),
  );
  return join(path, 'all.tgz');
}
