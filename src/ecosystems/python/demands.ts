import { compare } from '@renovatebot/pep440';
import type { LockedPackage } from './manifests/lockfile.js';
import {
  admits,
  anyVersionOf,
  exactly,
  formatRequirement,
  type Requirement,
  type Versions,
  withMarker,
} from './requirement.js';

/** All that a tree asks of the installed packages. */
export interface Demands {
  requirements: Requirement[];
  constraints: Requirement[];
  overrides: Requirement[];
  locked: LockedPackage[];
}

export const KINDS = ['requirements', 'constraints', 'overrides'] as const;

/** What `after` asks and `before` did not. A lock asks something only of a package that was at its old version. */
export function newDemands(before: Demands, after: Demands, installed: Versions): Demands {
  const added = (kind: (typeof KINDS)[number]): Requirement[] => {
    const known = new Set(before[kind].map(formatRequirement));
    return after[kind].filter((requirement) => !known.has(formatRequirement(requirement)));
  };
  return {
    requirements: added('requirements'),
    constraints: [...added('constraints'), ...lockMoves(before.locked, after.locked, installed)],
    overrides: added('overrides'),
    locked: [],
  };
}

/**
 * Drops what the reporter's packages already fell short of, so that a fix is not credited with the repair of
 * a stale environment. What the fix itself asks stays, with all else that is asked of the same package.
 */
export function withoutStale(
  demands: Demands,
  installed: Versions,
  added: Demands,
  overridden: string[],
): Demands {
  const touched = new Set(KINDS.flatMap((kind) => added[kind].map(({ name }) => name)));
  const holds = (requirement: Requirement): boolean => {
    const version = installed.get(requirement.name);
    return version === undefined || overridden.includes(requirement.name) || admits(requirement, version);
  };
  const required = new Set(added.requirements.map(({ name }) => name));
  const stays = (requirement: Requirement): boolean => touched.has(requirement.name) || holds(requirement);
  return {
    ...demands,
    requirements: demands.requirements.filter((one) =>
      installed.has(one.name) ? stays(one) : required.has(one.name),
    ),
    constraints: demands.constraints.filter(stays),
    overrides: demands.overrides.filter(
      (one) => touched.has(one.name) || !installed.has(one.name) || admits(one, installed.get(one.name)),
    ),
  };
}

/** The packages that new demands exclude or add. Their markers are taken to hold. */
export function excludedBy(added: Demands, overrides: Requirement[], installed: Versions): string[] {
  const overridden = new Set(overrides.map(({ name }) => name));
  const excludes = (one: Requirement): boolean =>
    installed.has(one.name) && (one.url !== undefined || !admits(one, installed.get(one.name)));
  return [
    ...added.requirements.filter(
      (one) => !installed.has(one.name) || (!overridden.has(one.name) && excludes(one)),
    ),
    ...[...added.constraints, ...added.overrides].filter(excludes),
  ].map(({ name }) => name);
}

function lockMoves(before: LockedPackage[], after: LockedPackage[], installed: Versions): Requirement[] {
  return [...installed].flatMap(([name, version]) => {
    const [old = [], now = []] = [before, after].map((lock) => lock.filter((entry) => entry.name === name));
    const isInstalled = (entry: LockedPackage): boolean => admits(exactly(name, entry.version), version);
    if (!old.some(isInstalled) || now.length === 0 || JSON.stringify(old) === JSON.stringify(now)) return [];
    if (now.length === 1 || now.every(({ marker }) => marker)) {
      return now.map((entry) => withMarker(exactly(name, entry.version), entry.marker));
    }
    // Older Poetry locks do not say which of several entries holds where.
    const versions = now.map((entry) => entry.version).sort(compare);
    const specifier = `>=${versions[0]},<=${versions.at(-1)},!=${version}`;
    return now.some(isInstalled) ? [] : [{ ...anyVersionOf(name), specifier }];
  });
}
