import type { Specs } from '../manifest.js';
import type { PackageId } from '../requests.js';

/** One installed copy of a package, or one of the project's own folders. */
export interface Copy extends PackageId {
  /** Tells it from other copies. */
  key: string;
  /** It is the project's own source, and has no version to pin. */
  local: boolean;
  /** twin put it here, not the package manager. */
  placed: boolean;
  links: Link[];
}

/** A dependency, as declared. */
export interface Link {
  alias: string;
  spec: string;
  kind: 'regular' | 'optional' | 'peer';
}

/** A version from the registry, or a packed file. */
export type Source = PackageId | { name: string; tarball: string };

export interface Move {
  from: Copy;
  link: Link;
  /** The link's spec after overrides. */
  spec: string;
  source: Source;
  /** The copy that is there now should not exist at all, so others may follow this move. */
  evict: boolean;
}

/** What a package manager installed, in its own layout. */
export interface PackageTree {
  workspace(folder: string, specs: Specs): Copy;
  /** The copy that `from` loads for a link, whose spec is given after overrides. */
  find(from: Copy, link: Link, spec: string): Copy | null;
  /** Links with one id always load the same copy. */
  idOf(from: Copy, link: Link, spec: string): string;
  /** The new copy, or null when it only appears with `apply`. */
  move(move: Move): Promise<Copy | null>;
  /** Carries out the moves of one pass. */
  apply(): void;
  /** Removes what only the old copies needed, and runs what the new ones need before use. */
  finish(isNeeded: (copy: Copy) => boolean): void;
}

export function linksOf(specs: Specs, kind: Link['kind']): Link[] {
  return Object.entries(specs).map(([alias, spec]) => ({ alias, spec, kind }));
}
