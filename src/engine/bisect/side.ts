import { diffBytesOf } from '../../capsule/diff.js';
import type { Capsule, EmbeddedFile } from '../../capsule/schema.js';
import { timeZoneOf } from '../../capsule/time-zone.js';
import { capturedEnv } from '../../lab/fidelity/index.js';
import type { Snapshot } from '../../source/snapshot.js';

/** Every fact that a trial can take from either the passing or the failing side. Treated as immutable. */
export interface Side {
  env: Record<string, string>;
  timeZone: string | null;
  missingLocales: string[];
  /** The ISO time at which the command starts, or null for the real clock. */
  clock: string | null;
  cpus: number | undefined;
  umask: number | undefined;
  /** Runtimes and package managers, by name. */
  toolchains: Record<string, string>;
  /** By ecosystem, then by name. */
  packages: Record<string, Record<string, string | string[]>>;
  commit: Snapshot;
  /** One byte to a character. */
  diff: string;
  files: EmbeddedFile[];
}

export function sideOf(capsule: Capsule, commit: Snapshot, overrides: Record<string, string> = {}): Side {
  const managers = capsule.packageManagers.flatMap(({ name, version }) => (version ? [[name, version]] : []));
  const packages = Object.entries(capsule.resolved).filter(([, versions]) => versions !== undefined);
  return {
    env: capturedEnv(capsule, overrides).env,
    timeZone: timeZoneOf(capsule),
    missingLocales: capsule.locale.missing ?? [],
    clock: null,
    cpus: capsule.os.cpus,
    umask: capsule.os.umask,
    toolchains: { ...Object.fromEntries(managers), ...capsule.tools, ...capsule.runtimes },
    packages: Object.fromEntries(packages),
    commit,
    diff: capsule.bundle ? '' : diffBytesOf(capsule),
    files: capsule.bundle ? [] : (capsule.files ?? []),
  };
}

/** The failing capsule with a side's facts. The side's variables are not in it: they go in as overrides. */
export function capsuleWith(failing: Capsule, side: Side): Capsule {
  const isRuntime = ([name]: [string, string]): boolean => Object.hasOwn(failing.runtimes, name);
  const toolchains = Object.entries(side.toolchains);
  return {
    ...failing,
    os: { ...failing.os, cpus: side.cpus, umask: side.umask },
    runtimes: Object.fromEntries(toolchains.filter(isRuntime)),
    tools: Object.fromEntries(toolchains.filter((entry) => !isRuntime(entry))),
    packageManagers: failing.packageManagers.map((manager) => ({
      ...manager,
      version: side.toolchains[manager.name] ?? manager.version,
    })),
    resolved: side.packages,
    repo: failing.repo && { ...failing.repo, diff: '', latin1Diff: side.diff },
    files: side.files,
    env: {},
    locale: { timeZone: side.timeZone, locale: null, missing: side.missingLocales },
  };
}

export function withToolchain(side: Side, name: string, version: string): Side {
  return { ...side, toolchains: { ...side.toolchains, [name]: version } };
}

export function withPackage(
  side: Side,
  ecosystem: string,
  name: string,
  version: string | string[] | undefined,
): Side {
  return {
    ...side,
    packages: { ...side.packages, [ecosystem]: withEntry(side.packages[ecosystem] ?? {}, name, version) },
  };
}

export function withEntry<T>(
  record: Record<string, T>,
  name: string,
  value: T | undefined,
): Record<string, T> {
  const { [name]: _replaced, ...rest } = record;
  return value === undefined ? rest : { ...record, [name]: value };
}
