import type { ManagerKind } from '../manager-kind.js';
import type { NpmRegistries } from '../registry/packument.js';
import type { Requests } from '../requests.js';

export type VersionLists = Record<string, string[]>;

/** What the host tells the program that pins packages on a machine. */
export interface PinJob {
  managerKind: ManagerKind;
  registries: NpmRegistries;
  /** The capsule's versions, less those that the fix's lockfile replaces. */
  pins: VersionLists;
  /** The pins that the reporter's lockfile did not hold. */
  drifted: VersionLists;
  /** Versions that the fix's lockfile brings in for packages that the reporter had as locked. */
  relocked: VersionLists;
  /** All that the installed tree's lockfile holds. */
  locked: VersionLists;
  /** Packages that the reporter had although nothing in the project asked for them. */
  extraneous: string[];
  requests: Requests;
  /** The reporter's requests. Null when the fix leaves them as they were. */
  capturedRequests: Requests | null;
  /** Packages that are neither pinned nor locked are as of this time. */
  before: string | null;
  /** The packages whose install scripts the manager would run. Null for all. */
  builds: string[] | null;
  /** Why a package, or `*` for any, cannot be swapped without changing what the project means. */
  unsafe: Record<string, string>;
  replacement: { name: string; folder: string } | null;
}
