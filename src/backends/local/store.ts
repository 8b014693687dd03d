import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { TwinError } from '../../support/errors.js';
import { sha256 } from '../../support/hash.js';
import { listFolder, readJson, writeJson } from '../../support/json-file.js';
import { isHidden, isRunning, kill, type ProcessMark, thisBoot } from '../../support/processes.js';
import type { CachedLayer, LayerRecord } from '../backend.js';
import { folderBytes, tidyLater } from './tidy.js';
import { machineOwner } from './user.js';

const hiddenLeaseMs = 24 * 60 * 60_000;

/** A layer is the folder of the machine that built it. Writing this entry is the whole commit. */
interface LayerEntry {
  key: string;
  folder: string;
  /** The folders that it was built on, by key. A key's folder can be replaced; these cannot. */
  below: Record<string, string>;
  record: LayerRecord;
  boot: string;
}

/** A running machine's claim on its own folder and those below it. */
export interface Lease {
  id: string;
  runId: string;
  state: 'spare' | 'running' | 'kept';
  /** The claim ends with this process: twin's, or the machine's first once it is kept. */
  holder: ProcessMark;
  init?: ProcessMark;
  below: Record<string, string>;
  supplies: string[];
  since: number;
  /** The `root` of the store that holds its folder, where that is recorded. */
  root?: string;
}

/** The layers and machines of one cache. Any number of processes share it, with no locks. */
export class Store {
  readonly folders: string;
  readonly trash: string;

  /** `register` holds a copy of each started machine's lease. It lies outside the cache, which anyone may delete. */
  constructor(
    readonly root: string,
    private readonly register: string,
  ) {
    this.folders = join(root, 'folders');
    this.trash = join(root, 'trash');
    for (const name of ['folders', 'layers', 'leases', 'systems', 'trash']) {
      mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    }
    // A machine's own user is let in below the private root, through a mount.
    chmodSync(this.folders, 0o755);
  }

  findLayer(key: string): LayerRecord | null {
    const entry = this.entry(key);
    if (entry) utimesSync(this.entryPath(key), new Date(), new Date());
    return entry?.record ?? null;
  }

  async listLayers(): Promise<CachedLayer[]> {
    const layers: CachedLayer[] = [];
    for (const { key, folder, record } of this.entries()) {
      const used = statSync(this.entryPath(key), { throwIfNoEntry: false });
      const sizeFile = join(this.folders, folder, 'size.json');
      const bytes = readJson<number>(sizeFile) ?? (await this.measure(folder, sizeFile));
      if (used) layers.push({ key, title: record.title, bytes, lastUsedMs: used.mtimeMs });
    }
    return layers;
  }

  /** The layers that were built on it go too, and so do the spares on it. */
  removeLayer(key: string): boolean {
    const users = this.leases().filter((lease) => Object.hasOwn(lease.below, key));
    if (users.some(({ state }) => state !== 'spare')) return false;
    for (const { id } of users) this.release(id);
    const above = this.entries().filter((entry) => Object.hasOwn(entry.below, key));
    for (const each of [...above.map((entry) => entry.key), key])
      rmSync(this.entryPath(each), { force: true });
    this.collect();
    return true;
  }

  /** Claims a stack, bottom first, and makes the folder that a machine on it writes to. */
  claim(machine: Omit<Lease, 'below' | 'since'>, keys: string[]): Lease {
    const lease = { ...machine, below: this.resolve(keys), since: Date.now(), root: this.root };
    this.renew(lease);
    try {
      // What was removed or replaced before the lease was written did not see it.
      if (JSON.stringify(this.resolve(keys)) !== JSON.stringify(lease.below))
        return this.claim(machine, keys);
      for (const [name, mode] of [
        ['', 0o755],
        ['empty', 0o755],
        ['work', 0o700],
        ['upper', 0o1777],
      ] as const) {
        const path = join(this.folders, lease.id, name);
        mkdirSync(path);
        chmodSync(path, mode);
        if (machineOwner !== null && name) chownSync(path, machineOwner, machineOwner);
      }
      return lease;
    } catch (error) {
      this.release(lease.id);
      throw error;
    }
  }

  renew(lease: Lease): void {
    writeJson(this.leasePath(lease.id), lease);
    if (!lease.init) return;
    mkdirSync(this.register, { recursive: true, mode: 0o700 });
    writeJson(join(this.register, `${lease.id}.json`), lease);
  }

  commit(lease: Lease, key: string, record: LayerRecord): void {
    const replaces = existsSync(this.entryPath(key));
    this.enter(lease, key, record);
    this.dropLease(lease.id);
    tidyLater('sync', join(this.folders, lease.id));
    if (replaces) this.collect();
  }

  /** Gives up a machine that was not committed. */
  release(id: string): void {
    this.discard(join(this.folders, id));
    this.dropLease(id);
  }

  leases(): Lease[] {
    return this.allLeases().filter(isHeld);
  }

  /** Clears up after processes that were killed. A kept machine's files stay, as a layer, for their edits. */
  sweep(): void {
    const lapsed = this.allLeases().filter((lease) => !isHeld(lease));
    for (const lease of lapsed) {
      if (lease.init) kill(lease.init);
      if (lease.state !== 'kept' || lease.holder.boot !== thisBoot) continue;
      if (!existsSync(join(this.folders, lease.id))) continue;
      this.enter(lease, remainsKey(lease.id), { title: `what machine ${lease.id} left`, notes: [] });
    }
    if (lapsed.length > 0) this.collect();
    for (const { id } of lapsed) this.dropLease(id);
    if (listFolder(this.trash).length > 0) tidyLater('empty', this.trash);
  }

  discard(path: string): void {
    try {
      renameSync(path, join(this.trash, basename(path)));
    } catch {
      // Another process took it, or the disk is too full even for a rename and it is removed in place.
      if (existsSync(path)) tidyLater('remove', path);
    }
    tidyLater('empty', this.trash);
  }

  /** The keys of the stack that a layer tops, bottom first. Empty when it is not cached. */
  stackOf(key: string): string[] {
    const entry = this.entry(key);
    return entry ? [...Object.keys(entry.below), key] : [];
  }

  /** The folder of each layer of a stack, by key. */
  resolve(keys: string[]): Record<string, string> {
    const pinned = new Map<string, string>();
    for (const key of keys.toReversed()) {
      if (pinned.has(key)) continue;
      const entry = this.entry(key);
      if (!entry) {
        throw new TwinError('layer-missing', 'a cached layer was removed while this run needed it', {
          hint: 'Run the command again, and it is rebuilt.',
        });
      }
      for (const [below, folder] of [[key, entry.folder] as const, ...Object.entries(entry.below)]) {
        if (!pinned.has(below)) pinned.set(below, folder);
      }
    }
    return Object.fromEntries(keys.map((key) => [key, pinned.get(key) ?? '']));
  }

  private enter({ id, below }: Lease, key: string, record: LayerRecord): void {
    writeJson(this.entryPath(key), { key, folder: id, below, record, boot: thisBoot } satisfies LayerEntry);
  }

  /** Leases are read on both sides of the entries, since a folder passes from each to the other. */
  private collect(): void {
    const folders = listFolder(this.folders);
    const owners = [...this.leases(), ...this.entries(), ...this.leases()];
    const used = new Set(
      owners.flatMap((owner) => ['id' in owner ? owner.id : owner.folder, ...Object.values(owner.below)]),
    );
    for (const folder of folders) if (!used.has(folder)) this.discard(join(this.folders, folder));
  }

  /** After a power cut, only folders that had reached the disk are believed. */
  private entry(key: string): LayerEntry | null {
    const entry = readJson<LayerEntry>(this.entryPath(key));
    if (!entry) return null;
    const has = (folder: string, name: string): boolean => existsSync(join(this.folders, folder, name));
    const whole = [entry.folder, ...Object.values(entry.below)].every((folder) => has(folder, 'upper'));
    return whole && (entry.boot === thisBoot || has(entry.folder, 'synced')) ? entry : null;
  }

  private entries(): LayerEntry[] {
    return readAll<LayerEntry>(join(this.root, 'layers'));
  }

  private async measure(folder: string, sizeFile: string): Promise<number> {
    const bytes = await folderBytes(join(this.folders, folder, 'upper'));
    try {
      writeJson(sizeFile, bytes);
    } catch {
      // On a full disk, the size is measured again next time.
    }
    return bytes;
  }

  private allLeases(): Lease[] {
    const leases = [this.register, join(this.root, 'leases')].flatMap((folder) => readAll<Lease>(folder));
    return [...new Map(leases.map((lease) => [lease.id, lease])).values()];
  }

  private dropLease(id: string): void {
    for (const path of [join(this.register, `${id}.json`), this.leasePath(id)]) rmSync(path, { force: true });
  }

  private entryPath(key: string): string {
    return join(this.root, 'layers', `${sha256(key).slice(0, 32)}.json`);
  }

  private leasePath(id: string): string {
    return join(this.root, 'leases', `${id}.json`);
  }
}

export function remainsKey(machineId: string): string {
  return `remains-${machineId}`;
}

function readAll<T>(folder: string): T[] {
  const names = listFolder(folder).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => readJson<T>(join(folder, name)) ?? []);
}

function isHeld({ holder, since }: Lease): boolean {
  return isHidden(holder) ? Date.now() - since < hiddenLeaseMs : isRunning(holder);
}
