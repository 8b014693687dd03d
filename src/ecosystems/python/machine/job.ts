import type { Demands } from '../demands.js';
import type { Requirement } from '../requirement.js';

/** What a step asks of the installer program on a machine. */
export interface Job {
  indexes: Indexes;
  task: PinTask | ResolveTask;
}

export interface Indexes {
  configured: string[];
  /** Those that the project's own files add. */
  project: string[];
  findLinks: string[];
}

/** Installs exactly these versions. */
export interface PinTask {
  kind: 'pin';
  pins: [name: string, version: string][];
  /** Whether the pinned pip does the installing. */
  withPip: boolean;
  /** Pinned packages that the project or the command names, with a URL if they come from one. */
  needed: Requirement[];
  /** What the project asks for on some systems only, when the reporter's was another. */
  conditional: Requirement[];
  /** Not to be taken from an index: the repository's own packages, and those that the reporter lacked. */
  absent: string[];
}

/** Moves the installed packages from what one tree asks to what another does. */
export interface ResolveTask {
  kind: 'resolve';
  before: Demands;
  after: Demands;
  /** Installs `before` first, from the releases up to this date where there is one. */
  unpinned?: { date?: string };
  /** The repository's own packages. */
  locals: string[];
  /** What the command runs, which no fix uninstalls. */
  tools: string[];
  replacement?: { name: string; folder: string };
  /** Packages whose build backend adds to both sides. */
  dynamic?: DynamicPackages;
}

export interface DynamicPackages {
  packages: { path: string; extras: string[] }[];
  /** Whether the installed packages show which other extras the reporter had. */
  guessFromInstalled: boolean;
  /** The reporter's text of the manifests that the fix changes; null for one that it adds. */
  capturedManifests: [path: string, text: string | null][];
}
