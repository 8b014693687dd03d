export const CRATES_IO = 'registry+https://github.com/rust-lang/crates.io-index';
export const CRATE_NAME = /^[A-Za-z_][\w-]{0,63}$/;
/** A release on crates.io, or a commit of a git dependency. */
export const CRATE_VERSION = /^(?:\d+\.\d+\.\d+[\w.+-]{0,100}|git:[0-9a-f]{40})$/;

/** Versions by name, as `resolved.rust` has them. */
export type Crates = Record<string, string[]>;

export interface LockedPackage {
  name: string;
  version: string;
  /** Empty for a package of the project itself. */
  source: string;
}

/** Cargo writes this file in one fixed layout, which is read far faster than TOML at large. */
export function parseLockfile(text: string, kind: 'package' | 'patch.unused' = 'package'): LockedPackage[] {
  return text
    .split(/^\[/m)
    .filter((table) => table.startsWith(`[${kind}]]`))
    .map((table) => ({
      name: /^name *= *"([^"]*)"/m.exec(table)?.[1] ?? '',
      version: /^version *= *"([^"]*)"/m.exec(table)?.[1] ?? '',
      source: /^source *= *"([^"]*)"/m.exec(table)?.[1] ?? '',
    }));
}

/** Without the addresses of git dependencies, which may hold a token. */
export function cratesOf(packages: LockedPackage[]): Crates {
  return groupCrates(
    packages.flatMap(({ name, version, source }): [string, string][] => {
      if (source.startsWith('git+')) return [[name, `git:${source.slice(source.lastIndexOf('#') + 1)}`]];
      return source === CRATES_IO ? [[name, version]] : [];
    }),
  );
}

export function groupCrates(entries: [name: string, version: string][]): Crates {
  const crates = new Map<string, Set<string>>();
  for (const [name, version] of entries) crates.set(name, (crates.get(name) ?? new Set()).add(version));
  return Object.fromEntries(
    [...crates.keys()].sort().map((name) => [name, [...(crates.get(name) ?? [])].sort()]),
  );
}

export function entriesOf(crates: Crates): [name: string, version: string][] {
  return Object.entries(crates).flatMap(([name, versions]) =>
    versions.map((one): [string, string] => [name, one]),
  );
}

export function includesCrate(crates: Crates, name: string, version: string): boolean {
  return Object.hasOwn(crates, name) && !!crates[name]?.includes(version);
}

/** The releases that cargo takes for one another: `1`, `0.3` or `0.0.7`. */
export function seriesOf(version: string): string {
  return /^(?:0\.){0,2}\d+|^git/.exec(version)?.[0] ?? version;
}

/** Where an index keeps the releases of a crate. */
export function indexPath(crate: string): string {
  const name = crate.toLowerCase();
  if (name.length < 3) return `${name.length}/${name}`;
  return name.length === 3 ? `3/${name[0]}/${name}` : `${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`;
}
