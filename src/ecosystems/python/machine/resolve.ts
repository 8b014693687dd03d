import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Demands, excludedBy, KINDS, newDemands, withoutStale } from '../demands.js';
import type { LockedPackage } from '../manifests/lockfile.js';
import {
  admits,
  anyVersionOf,
  exactly,
  formatRequirement,
  normaliseName,
  type Requirement,
  type Versions,
} from '../requirement.js';
import { dynamicRequirements } from './dynamic.js';
import { dependencyGraph, reachable } from './graph.js';
import { type Installer, isNetworkFailure, type Resolution } from './installer.js';
import type { ResolveTask } from './job.js';
import { applicable, installedVersions, note } from './programs.js';

/** A new environment may hold these, whatever the manifests say. */
const SEEDS = ['pip', 'setuptools', 'wheel'];

export function resolve(task: ResolveTask, installer: Installer): void {
  const built = task.dynamic && dynamicRequirements(task.dynamic, installer);
  const before = onThisMachine(task.before, built?.before ?? []);
  const after = onThisMachine(task.after, built?.after ?? []);
  if (task.replacement) {
    const { name, folder } = task.replacement;
    const url = pathToFileURL(join(folder, readdirSync(folder)[0] ?? '')).href;
    const library = anyVersionOf(normaliseName(name));
    // An override stands in for the whole requirement, so it has to ask for the same extras.
    const extras = after.requirements.flatMap((one) => (one.name === library.name ? one.extras : []));
    const others = after.overrides.filter((one) => one.name !== library.name);
    after.overrides = [...others, { ...library, extras: [...new Set(extras)], url }];
  }
  if (task.unpinned) installAsDeclared(before, task, installer);
  release(before, after, task, installer);
}

function onThisMachine(demands: Demands, further: Requirement[]): Demands {
  const holding = (list: Requirement[]): Requirement[] => applicable(list).map(({ marker, ...one }) => one);
  const locked = applicable(demands.locked.map((entry) => ({ ...anyVersionOf(entry.name), ...entry })));
  return {
    requirements: [...holding(demands.requirements), ...further],
    constraints: holding(demands.constraints),
    overrides: holding(demands.overrides),
    locked: demands.locked.filter((entry) =>
      locked.some((one) => one.name === entry.name && one.marker === entry.marker),
    ),
  };
}

function installAsDeclared(demands: Demands, task: ResolveTask, installer: Installer): void {
  const options = { preferred: demands.locked.map(lockedVersion), excluded: task.locals };
  const dated = installer.tryResolve(demands, { ...options, date: task.unpinned?.date });
  const resolution = dated.ok ? dated.resolution : installer.resolve(demands, options);
  if (!dated.ok && !isNetworkFailure(dated)) {
    note("The Python requirements cannot be met as of the capsule's date, so later releases were allowed.");
  }
  installer.apply([...resolution.values()]);
}

/**
 * Resolves each tree with the installed versions preferred, and carries over only the difference. Whatever is
 * amiss in the reporter's environment shows on both sides, and so stays as it is.
 */
function release(before: Demands, after: Demands, task: ResolveTask, installer: Installer): void {
  const installed = installedVersions();
  const added = newDemands(before, after, installed);
  const dropped = newDemands({ ...after, locked: [] }, before, installed);
  const touched = KINDS.flatMap((kind) => added[kind].map(({ name }) => name));
  if (touched.length === 0 && KINDS.every((kind) => dropped[kind].length === 0)) return;

  const overridden = before.overrides.map(({ name }) => name);
  const roots = touched.filter((name) => installed.has(name)).map(anyVersionOf);
  const rooted = (demands: Demands): Demands => ({
    ...demands,
    requirements: [...demands.requirements, ...roots],
  });
  const nothing: Demands = { requirements: [], constraints: [], overrides: [], locked: [] };
  const asked = { ...after, constraints: [...after.constraints, ...added.constraints] };
  const wanted = rooted(withoutStale(asked, installed, added, overridden));
  const options = (released: string[]): { preferred: Requirement[]; excluded: string[] } => ({
    preferred: preferences(installed, after.locked, released),
    excluded: task.locals,
  });

  const old = installer.resolve(rooted(withoutStale(before, installed, nothing, overridden)), options([]));
  const excluded = excludedBy(added, after.overrides, installed);
  const movedIn = (resolution: Resolution): string[] =>
    [...resolution.values()]
      .filter((now) => excluded.includes(now.name) || followsFromFix(old.get(now.name), now, installed))
      .map(({ name }) => name);
  // The second pass gives the fix's locked versions to the packages that the first had to move.
  const now = installer.resolve(wanted, options(movedIn(installer.resolve(wanted, options(excluded)))));
  const moved = movedIn(now).flatMap((name) => now.get(name) ?? []);

  const constraints = [...now.values()].filter(({ url }) => url);
  const needs = installer.resolve(
    { requirements: moved, constraints, overrides: wanted.overrides },
    options([]),
  );
  const unmet = [...needs.values()].filter((one) => !admits(one, installed.get(one.name)));
  const changes = [...new Set([...moved, ...unmet.flatMap(({ name }) => now.get(name) ?? [])])].map(
    (one) => ({ ...one, hashes: after.requirements.find(({ name }) => name === one.name)?.hashes }),
  );
  installer.apply(changes);
  const unwanted = [...old.keys()].filter(
    (name) => !now.has(name) && ![...SEEDS, ...task.tools].includes(name),
  );
  const removed = unneededAmong(unwanted);
  installer.remove(removed);
  describe(installed, changes, removed);
}

function followsFromFix(old: Requirement | undefined, now: Requirement, installed: Versions): boolean {
  if (old && formatRequirement(old) === formatRequirement(now)) return false;
  if (old && !admits(old, installed.get(now.name))) return false;
  return Boolean(now.url ?? old?.url) || !admits(now, installed.get(now.name));
}

function preferences(installed: Versions, locked: LockedPackage[], released: string[]): Requirement[] {
  const fromLock = locked.filter(({ name }) => released.includes(name) || !installed.has(name));
  const kept = [...installed].filter(([name]) => !fromLock.some((entry) => entry.name === name));
  return [...fromLock.map(lockedVersion), ...kept.map(([name, version]) => exactly(name, version))];
}

function lockedVersion({ name, version }: LockedPackage): Requirement {
  return exactly(name, version);
}

/** Those of the names that are installed and that no remaining package requires. */
function unneededAmong(names: string[]): string[] {
  if (names.length === 0) return [];
  const graph = dependencyGraph();
  const kept = reachable(
    graph,
    [...graph.keys()].filter((name) => !names.includes(name)),
  );
  return names.filter((name) => graph.has(name) && !kept.has(name));
}

function describe(before: Versions, changes: Requirement[], removed: string[]): void {
  const after = installedVersions();
  const lines = [...changes.map(({ name }) => name), ...removed].map(
    (name) => `${name} ${before.get(name) ?? 'absent'} → ${after.get(name) ?? 'removed'}`,
  );
  note(
    lines.length > 0
      ? `The fix changes these Python packages: ${lines.join(', ')}.`
      : "The fix's Python requirements still admit the reporter's versions, so those stay.",
  );
}
