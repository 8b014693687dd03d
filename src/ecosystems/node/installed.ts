import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { textOf } from '../../support/shapes.js';
import { bundles, type Manifest, parseManifest } from './manifest.js';

interface Installed {
  versions: Record<string, string[]>;
  /** Packages that are links to folders outside the repository. */
  linked: string[];
}

const PNP_FILES = ['.pnp.data.json', '.pnp.cjs', '.pnp.js'];
const PNP_REFERENCE = /\["([^"\s]+)", ?"(?:virtual:\w+#)?(?:npm:|patch:[^"]*?::version=)([\w.+-]+)/g;
const LEADING_TEXT_FIELDS = /^\{(?:\s*"\w+": ?"[^"\\]*",){2,4}/;

export function plugAndPlayFile(folder: string): string | undefined {
  return PNP_FILES.map((name) => join(folder, name)).find(existsSync);
}

/** What code in these folders can load. Packages left behind in a manager's store do not count. */
export function readInstalled(root: string, folders: string[]): Installed {
  const found = new Map<string, Set<string>>();
  const linked = new Set<string>();
  const add = (name: string, version: string): unknown =>
    found.set(name, (found.get(name) ?? new Set()).add(version));

  for (const file of folders.flatMap((folder) => plugAndPlayFile(folder) ?? [])) {
    for (const [, name = '', version = ''] of readFileSync(file, 'utf8').matchAll(PNP_REFERENCE))
      add(name, version);
  }
  const seen = new Set<string>();
  const pending = new Set(folders.map((folder) => join(folder, 'node_modules')));
  for (const modules of pending) {
    for (const folder of packagesIn(modules)) {
      const manifest = !seen.has(folder) && identityIn(folder);
      if (!manifest) continue;
      seen.add(folder);
      const [name, version] = [textOf(manifest.name), textOf(manifest.version)];
      const holder = modulesHolding(folder);
      if (holder) {
        if (name && version) add(name, version);
        pending.add(holder);
      } else if (isOutside(root, folder)) {
        linked.add(name ?? basename(folder));
        continue;
      }
      const nested = `${folder}${sep}node_modules`;
      if (existsSync(nested) && !(holder && hasBundle(manifest))) pending.add(nested);
    }
  }
  const sorted = [...found].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    versions: Object.fromEntries(sorted.map(([name, set]) => [name, [...set].sort()])),
    linked: [...linked],
  };
}

/** Real paths. This runs for every installed package, so only links are resolved, and nothing is normalised. */
function packagesIn(modules: string, inScope = false): string[] {
  const real = realFolder(modules);
  const entries = (real && unlessMissing(() => readdirSync(real, { withFileTypes: true }))) || [];
  return entries.flatMap((entry) => {
    const path = `${real}${sep}${entry.name}`;
    if (entry.name.startsWith('.')) return [];
    if (entry.name.startsWith('@') && !inScope) return packagesIn(path, true);
    return entry.isDirectory() ? path : (realFolder(path) ?? []);
  });
}

/** Most manifests give their name and version first, and parsing the rest would be most of the walk's time. */
function identityIn(folder: string): Manifest | null {
  const text = unlessMissing(() => readFileSync(`${folder}${sep}package.json`, 'utf8')) ?? '';
  const start = text.includes('"bundle') ? undefined : LEADING_TEXT_FIELDS.exec(text)?.[0];
  const leading = start === undefined ? null : parseManifest(`${start.slice(0, -1)}}`);
  return leading?.name && leading.version ? leading : parseManifest(text);
}

export function manifestIn(folder: string): Manifest | null {
  return unlessMissing(() => parseManifest(readFileSync(join(folder, 'package.json'), 'utf8')));
}

export function realFolder(path: string): string | null {
  return unlessMissing(() => realpathSync.native(path));
}

/** The `node_modules` in which a package lies, beside its dependencies. Null for a project's own folder. */
export function modulesHolding(folder: string): string | null {
  const parent = dirname(folder);
  const holder = basename(parent).startsWith('@') ? dirname(parent) : parent;
  if (basename(holder) === 'node_modules') return holder;
  // Yarn's pnpm linker: .store/<id>/package, beside .store/<id>/node_modules.
  return basename(dirname(parent)) === '.store' ? join(parent, 'node_modules') : null;
}

function hasBundle(manifest: Manifest): boolean {
  return Object.keys(Object(manifest.dependencies)).some((name) => bundles(manifest, name));
}

function isOutside(root: string, folder: string): boolean {
  const path = relative(realFolder(root) ?? root, folder);
  return path.split(sep)[0] === '..' || isAbsolute(path);
}

function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}
