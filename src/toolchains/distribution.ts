import type { GuestSystem, SuppliedLayer } from '../backends/backend.js';
import type { HostInstall } from './host-copy.js';
import type { Toolchain, ToolchainContext } from './toolchain.js';

/** Where the releases of one toolchain are to be had. */
export interface Distribution {
  /** Shell text whose output holds the version. */
  versionCommand: string;
  env?(home: string): Record<string, string>;
  /** What else it needs on the `PATH`, where a machine lacks that. */
  alongside?(context: ToolchainContext): Promise<{ layer: SuppliedLayer; cached: boolean } | undefined>;
  /** A machine's system may have it, and then that one serves as it is. */
  mayBeInSystem?: boolean;
  host?: HostInstall;
  conda?: CondaBuild;
  maker?: MakersBuild;
}

export interface CondaBuild {
  package: string;
  /** Further specs to install with a release. */
  companions?(release: string, arch: GuestSystem['arch']): string[];
  /** Whether it needs the packages that it depends on. */
  dependencies: boolean;
  /** Its own folder within a prefix, where that is not the prefix itself. */
  home?: string;
  env?: Record<string, string>;
  /** Shell text that writes programs to `bin`, which then comes before the prefix on the `PATH`. */
  adapt?(prefix: string, bin: string): string;
}

/** The builds that a toolchain's own makers publish. */
export interface MakersBuild {
  title: string;
  /** Whatever decides which builds there are, such as a mirror. */
  scope(context: ToolchainContext): unknown;
  versions(context: ToolchainContext, wanted: string | null): Promise<string[]>;
  /** Puts a release, or its archives, in a folder of the host. */
  download(version: string, folder: string, context: ToolchainContext): Promise<void>;
  /** Shell text that makes `home` of those archives. Without it the folder is the release. */
  unpack?(archives: string, home: string): string;
}

/** One release from one source. `homes` hold a `bin`, and the first is the toolchain's own. */
export interface Supply extends Pick<Toolchain, 'version' | 'layers' | 'cached' | 'assemble'> {
  homes: string[];
  env?: Record<string, string> | undefined;
}

export interface Source {
  /** Completes "from". */
  title: string;
  /** The release that it would give: the one asked for, or else its nearest. */
  choose(wanted: string | null): Promise<string | undefined>;
  supply(release: string): Promise<Supply>;
  versions(): Promise<string[]>;
}
