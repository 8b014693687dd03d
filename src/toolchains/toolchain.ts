import type { GuestSystem, SuppliedLayer } from '../backends/backend.js';
import type { Registries } from '../support/network/registries.js';

/** Brings runtimes and package managers to machines, as read-only folders cached on the host. */
export interface ToolchainProvider {
  /** The names it serves, as capsules spell them. */
  names: readonly string[];
  /** `version` is exact, a range, or null for any. Works offline once the answer is cached. */
  provide(name: string, version: string | null, context: ToolchainContext): Promise<Toolchain>;
  /** The versions that the host has, which its user most likely works with. */
  onHost?(name: string): Promise<string[]>;
  /** Where its releases would come from, best first, for `doctor`. Nothing is downloaded. */
  sources(name: string, context: ToolchainContext): Promise<string[]>;
  /** The releases that it can bring, oldest first. */
  versions(name: string, context: ToolchainContext): Promise<string[]>;
}

export interface ToolchainContext {
  system: GuestSystem;
  registries: Registries;
  signal?: AbortSignal;
  /** What shell text prints on a machine with nothing added. */
  askSystem(script: string): Promise<string>;
}

export interface Toolchain {
  /** The nearest version when the one asked for is not to be had. */
  version: string;
  layers: SuppliedLayer[];
  /** Shell text that puts it together on a machine, under `guestPaths.toolchains`. No host can make every link. */
  assemble?: string | undefined;
  /** Folders for the machine's `PATH`, and variables that it needs. */
  path: string[];
  env: Record<string, string>;
  /** Shell text whose output, on a machine, must contain the version. */
  versionCommand: string;
  /** False when this call had to download it. */
  cached: boolean;
  notes: string[];
}
