import { admits, type PackageId } from '../requests.js';
import { newest } from './chooser.js';
import type { Edge } from './edge.js';
import type { Outcome, Pinning } from './walk.js';

interface Placement {
  name: string;
  depth: number;
  /** Versions by edge. */
  assigned: [string, string][];
}

/** The drifted versions that no dependency loads yet. */
export function unplaced({ job, chooser }: Pinning, outcomes: Outcome[]): PackageId[] {
  const present = new Set(outcomes.map(({ edge }) => `${edge.current?.name}@${edge.current?.version}`));
  return Object.keys(job.drifted)
    .flatMap((name) => chooser.driftedOf(name).map((version) => ({ name, version })))
    .filter(({ name, version }) => !present.has(`${name}@${version}`));
}

/** Finds dependents for captured versions that no range led to. False when there is none left. */
export function assignUnplaced(pinning: Pinning, outcomes: Outcome[]): boolean {
  const edges = outcomes.flatMap(({ edge, released }) =>
    edge.current && !released && edge.link.kind !== 'peer' ? edge : [],
  );
  const placements = unplaced(pinning, outcomes).flatMap((id) => {
    const named = edges.filter(({ request }) => request?.name === id.name);
    return besideAnother(pinning, id, named) ?? outsideRange(pinning, id, named) ?? [];
  });
  // A change near the root decides what lies below it, so that comes first, one version of a name at a time.
  const depth = Math.min(...placements.map((placement) => placement.depth));
  const nearest = new Map(placements.filter((each) => each.depth === depth).map((each) => [each.name, each]));
  for (const [id, version] of [...nearest.values()].flatMap(({ assigned }) => assigned))
    pinning.chooser.assigned.set(id, version);
  return nearest.size > 0;
}

/** Gives the root the packages that the reporter had and nothing asks for. False when there is none left. */
export async function addExtraneous(
  { job, chooser, registry, extraLinks }: Pinning,
  outcomes: Outcome[],
): Promise<boolean> {
  const asked = outcomes
    .map(({ edge }) => edge)
    .filter(({ current, link }) => current || link.kind !== 'peer');
  const names = new Set(asked.flatMap(({ current, link }) => [link.alias, current?.name]));
  const count = extraLinks.length;
  for (const name of job.extraneous.filter((each) => !names.has(each))) {
    const version = newest(chooser.pinsOf(name));
    if (!version || !(await chooser.isPublished(name, version))) continue;
    if (await registry.suitsMachine({ name, version }))
      extraLinks.push({ alias: name, spec: version, kind: 'optional' });
  }
  return extraLinks.length > count;
}

/** One of several dependents that share a copy takes this version, and the others keep theirs. */
function besideAnother({ chooser }: Pinning, { name, version }: PackageId, edges: Edge[]): Placement | null {
  const admitting = edges.filter(({ request }) => request && admits(request.range, version));
  const isShared = (edge: Edge): boolean =>
    edges.some((other) => other.id !== edge.id && versionOf(other) === versionOf(edge));
  const taker = admitting.find((edge) => !chooser.assigned.has(edge.id) && isShared(edge));
  if (!taker) return null;
  const assigned = admitting.map((edge): [string, string] => [
    edge.id,
    edge.id === taker.id ? version : versionOf(edge),
  ]);
  return { name, depth: taker.visit.chain.length, assigned };
}

/** The reporter's install was out of date, or changed by hand. */
function outsideRange({ chooser }: Pinning, { name, version }: PackageId, edges: Edge[]): Placement | null {
  const isCaptured = (id: PackageId): boolean => chooser.pinsOf(id.name).includes(id.version);
  const takers = edges.filter((edge) => {
    const { visit, link, change, id } = edge;
    if (change !== 'none' || chooser.assigned.has(id) || isCaptured({ name, version: versionOf(edge) }))
      return false;
    // A copy that twin placed gets what it needs, and a platform's binary must match the package that loads it.
    return (
      visit.folder !== undefined || (link.kind === 'regular' && !visit.copy.placed && isCaptured(visit.copy))
    );
  });
  const [first] = takers;
  return first
    ? { name, depth: first.visit.chain.length, assigned: takers.map(({ id }) => [id, version]) }
    : null;
}

function versionOf({ current }: Edge): string {
  return current?.version ?? '';
}
