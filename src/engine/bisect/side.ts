import { diffBytesOf } from '../../capsule/diff.js';
import type { Build, Capsule, EmbeddedFile } from '../../capsule/schema.js';
import type { Situation } from '../../factors/situation.js';
import type { Snapshot } from '../../source/snapshot.js';
import { withEntry } from '../../support/collections.js';

/** Every fact that a trial can take from either the passing or the failing side. Treated as immutable. */
export interface Side extends Situation {
  /** Runtimes and package managers, by name. */
  toolchains: Record<string, string>;
  /** By ecosystem, then by name. */
  packages: Record<string, Record<string, string | string[]>>;
  builds: Build[];
  commit: Snapshot;
  /** One byte to a character. */
  diff: string;
  files: EmbeddedFile[];
  /** Where the commit asks for other versions than the reporter's, it gets them. */
  hasOwnVersions?: boolean;
}

export function sideOf(capsule: Capsule, commit: Snapshot, situation: Situation): Side {
  const managers = capsule.packageManagers.flatMap(({ name, version }) => (version ? [[name, version]] : []));
  const packages = Object.entries(capsule.resolved).filter(([, versions]) => versions !== undefined);
  return {
    ...situation,
    toolchains: { ...Object.fromEntries(managers), ...capsule.tools, ...capsule.runtimes },
    packages: Object.fromEntries(packages),
    builds: capsule.builds ?? [],
    commit,
    diff: capsule.bundle ? '' : diffBytesOf(capsule),
    files: capsule.bundle ? [] : (capsule.files ?? []),
  };
}

/** The failing capsule with what a side installs and checks out. */
export function capsuleWith(failing: Capsule, side: Side): Capsule {
  const isRuntime = ([name]: [string, string]): boolean => Object.hasOwn(failing.runtimes, name);
  const toolchains = Object.entries(side.toolchains);
  return {
    ...failing,
    runtimes: Object.fromEntries(toolchains.filter(isRuntime)),
    tools: Object.fromEntries(toolchains.filter((entry) => !isRuntime(entry))),
    packageManagers: failing.packageManagers.map((manager) => ({
      ...manager,
      version: side.toolchains[manager.name] ?? manager.version,
    })),
    resolved: side.packages,
    builds: failing.builds && side.builds,
    repo: failing.repo && {
      ...failing.repo,
      diff: '',
      latin1Diff: side.diff,
      crlf: side.lineEnds === 'CRLF',
    },
    files: side.files,
    env: {},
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

export function situationIn(side: Side): Situation {
  const { toolchains, packages, builds, commit, diff, files, hasOwnVersions, ...situation } = side;
  return situation;
}
