import { LRUCache } from 'lru-cache';
import type { ProjectFiles } from '../ecosystems/ecosystem.js';
import { TwinError } from '../support/errors.js';
import { GitError } from './git.js';
import type { ObjectStore } from './object-store.js';

const MAX_TREE_FILES = 500_000;
const MAX_TREE_BYTES = 8 * 1024 ** 3;
const MAX_READ_BYTES = 64 * 1024 ** 2;

export const SUBMODULE_MODE = '160000';

interface TreeEntry {
  mode: string;
  id: string;
  bytes: number;
}

// Both are keyed by git's content hashes, so they hold across runs and repositories.
const listings = new LRUCache<string, Map<string, TreeEntry>>({
  maxSize: 100_000,
  sizeCalculation: (entries) => entries.size + 100,
});
const texts = new LRUCache<string, string>({
  maxSize: 16 * 1024 ** 2,
  sizeCalculation: (text) => text.length + 1000,
});

/** One git tree, listed, with its files read on demand. */
export class Tree implements ProjectFiles {
  readonly paths: readonly string[];
  private pending: { ids: Set<string>; blobs: Promise<Map<string, Buffer>> } | null = null;

  private constructor(
    readonly store: ObjectStore,
    readonly id: string,
    readonly entries: ReadonlyMap<string, TreeEntry>,
  ) {
    this.paths = [...entries.keys()];
  }

  static async open(store: ObjectStore, id: string): Promise<Tree> {
    const entries = listings.get(id) ?? (await list(store, id));
    listings.set(id, entries);
    return new Tree(store, id, entries);
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  isExecutable(path: string): boolean {
    return this.entries.get(path)?.mode === '100755';
  }

  async read(path: string): Promise<string | null> {
    const entry = this.entries.get(path);
    if (!entry?.mode.startsWith('100')) return null;
    if (entry.bytes > MAX_READ_BYTES) {
      throw new TwinError('file-too-large', `${path} is over 64 MB, which is more than twin will read`);
    }
    const text = texts.get(entry.id) ?? new TextDecoder().decode(await this.blob(entry.id));
    texts.set(entry.id, text);
    return text;
  }

  /** The paths that `other` adds, changes or removes. */
  pathsChangedIn(other: Tree): string[] {
    if (other.id === this.id) return [];
    const differs = (path: string): boolean => {
      const [mine, theirs] = [this.entries.get(path), other.entries.get(path)];
      return mine?.id !== theirs?.id || mine?.mode !== theirs?.mode;
    };
    return [...other.paths.filter(differs), ...this.paths.filter((path) => !other.has(path))];
  }

  /** Reads asked for in one turn of the event loop share one git process. */
  private async blob(id: string): Promise<Buffer | undefined> {
    if (!this.pending) {
      const ids = new Set<string>();
      const blobs = new Promise((resolve) => setImmediate(resolve)).then(() => {
        this.pending = null;
        return readBlobs(this.store, [...ids]);
      });
      this.pending = { ids, blobs };
    }
    this.pending.ids.add(id);
    return (await this.pending.blobs).get(id);
  }
}

async function list(store: ObjectStore, id: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  let total = 0;
  for (const line of (await store.bytes(['ls-tree', '-r', '-l', '-z', id])).toString().split('\0')) {
    const tab = line.indexOf('\t');
    const [mode, , object, size] = line.slice(0, tab).split(/ +/);
    if (!mode || !object) continue;
    if (size === 'BAD') throw new GitError(`the repository lacks the object ${object}`);
    const bytes = Number(size) || 0;
    total += bytes;
    entries.set(line.slice(tab + 1), { mode, id: object, bytes });
    if (entries.size > MAX_TREE_FILES || total > MAX_TREE_BYTES) {
      throw new TwinError('source-too-large', 'the project is past the limit of 500,000 files and 8 GB');
    }
  }
  return entries;
}

async function readBlobs(store: ObjectStore, ids: string[]): Promise<Map<string, Buffer>> {
  const output = await store.bytes(['cat-file', '--batch=%(objectsize)'], { input: `${ids.join('\n')}\n` });
  let offset = 0;
  return new Map(
    ids.map((id) => {
      const start = output.indexOf('\n', offset) + 1;
      const size = Number(output.toString('latin1', offset, start));
      if (Number.isNaN(size)) throw new GitError(`the repository lacks the object ${id}`);
      offset = start + size + 1;
      return [id, output.subarray(start, start + size)];
    }),
  );
}
