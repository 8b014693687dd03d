import type { GuestSystem, SuppliedLayer } from '../backends/backend.js';
import type { Registries } from '../support/network/registries.js';

/** Brings runtimes and package managers to machines, as read-only folders cached on the host. */
export interface ToolchainProvider {
  /** The names it serves, as capsules spell them. */
  names: readonly string[];
  /** `version` is exact, a range, or null for any. Works offline once the answer is cached. */
  provide(name: string, version: string | null, context: ToolchainContext): Promise<Toolchain>;
  /** The versions that the host has, which its user most likely works with. No program is run to find them. */
  onHost?(name: string): string[];
  /** The releases that it can bring, oldest first. */
  versions(name: string, context: ToolchainContext): Promise<string[]>;
}

export interface ToolchainContext {
  system: GuestSystem;
  registries: Registries;
  signal?: AbortSignal;
}

export interface Toolchain {
  /** The nearest version when the one asked for is not to be had. */
  version: string;
  layers: SuppliedLayer[];
  /** Folders for the machine's `PATH`, and variables that it needs. */
  path: string[];
  env: Record<string, string>;
  /** Shell text whose output, on a machine, must contain the version. */
  versionCommand: string;
  /** False when this call had to download it. */
  cached: boolean;
  notes: string[];
}
