import semver from 'semver';
import { once } from '../memoise.js';
import { admits, declaredSpec, overridden, type PackageId, registryRequest } from '../requests.js';
import type { PinJob } from './job.js';
import type { Copy, Link, PackageTree } from './tree.js';

/** By `alias`, `spec` and copy. Most edges repeat another's, and reading a range is the slowest part of a walk. */
const exclusions = new Map<string, boolean>();

/** A copy, with the way by which the walk came to it. */
export interface Visit {
  copy: Copy;
  /** Set for a workspace. */
  folder?: string;
  chain: PackageId[];
  /** The fix brought it in, so the reporter's tree says nothing of what it needs. */
  released: boolean;
}

/** One dependency of one copy. */
export interface Edge {
  id: string;
  visit: Visit;
  link: Link;
  spec: string;
  current: Copy | null;
  /** Null when the spec does not ask the registry. */
  request: { name: string; range: string } | null;
  /** What the fix did to it. */
  change: 'none' | 'range' | 'override' | 'new';
}

export function edgeOf(job: PinJob, tree: PackageTree, visit: Visit, link: Link): Edge {
  const { copy, folder, chain } = visit;
  const captured = job.capturedRequests ?? job.requests;
  const declaredBefore =
    folder === undefined || link.kind === 'peer' ? link.spec : declaredSpec(captured, folder, link.alias);
  let spec = overridden(job.requests.overrides, chain, link.alias, link.spec);
  let specBefore =
    declaredBefore === undefined
      ? undefined
      : overridden(captured.overrides, chain, link.alias, declaredBefore);
  const asOverridden = tree.find(copy, link, spec);
  const current = asOverridden ?? tree.find(copy, link, link.spec);

  // Where the manager chose the copy, its choice shows how it read the project.
  const chosen = current && !current.placed && !copy.placed ? current : null;
  const breaksOverride =
    chosen && excludes(link.alias, spec, chosen) && !excludes(link.alias, link.spec, chosen);
  if (breaksOverride || current !== asOverridden) {
    [spec, specBefore] = [link.spec, declaredBefore];
  }
  let change: Edge['change'] = spec === link.spec ? 'range' : 'override';
  if (spec === specBefore) change = 'none';
  if (visit.released || specBefore === undefined) change = 'new';

  let request = current?.local ? null : registryRequest(link.alias, spec);
  if (request && !semver.validRange(request.range, { loose: true })) {
    // A tag meant any version for the reporter; one that the fix sets means what it gives now.
    request = { name: request.name, range: change !== 'none' && current ? current.version : '*' };
  } else if (chosen && excludes(link.alias, spec, chosen))
    request = { name: chosen.name, range: chosen.version };
  return { id: tree.idOf(copy, link, spec), visit, link, spec, current, request, change };
}

function excludes(alias: string, spec: string, copy: Copy): boolean {
  if (copy.local) return false;
  return once(exclusions, [alias, spec, copy.name, copy.version].join('\0'), () => {
    const request = registryRequest(alias, spec);
    if (!request || !semver.validRange(request.range, { loose: true })) return false;
    return request.name !== copy.name || !admits(request.range, copy.version);
  });
}
