import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { own } from '../../../support/shapes.js';
import { admits } from '../requests.js';
import type { Chooser } from './chooser.js';
import { type Edge, edgeOf, type Visit } from './edge.js';
import type { PinJob } from './job.js';
import type { Registry } from './registry.js';
import type { Copy, Link, PackageTree, Source } from './tree.js';

const MAX_DEPTH = 200;

export interface Pinning {
  job: PinJob;
  tree: PackageTree;
  chooser: Chooser;
  registry: Registry;
  /** Dependencies that the root gets on top of its own. */
  extraLinks: Link[];
}

/** An edge with what it should load. */
export interface Outcome {
  edge: Edge;
  /** Null when it is right as it is. */
  source: Source | null;
  released: boolean;
}

/**
 * Goes through every dependency from the workspaces down, and unless `dry` gives each the version chosen
 * for it. What lies below a copy that should go is not looked at.
 */
export async function walk(pinning: Pinning, { dry }: { dry: boolean }): Promise<Outcome[]> {
  const { job, tree, registry } = pinning;
  const outcomes: Outcome[] = [];
  const roots = workspaceVisits(pinning);
  const kept = new Set(roots.map(({ copy }) => copy.key));
  const linksOf = (visit: Visit): [Visit, Link][] => visit.copy.links.map((link) => [visit, link]);
  // Peers come last: they take the copy that a real dependency settled on, where there is one.
  const peers: [Visit, Link][] = [];
  let level = roots.flatMap(linksOf);
  while (level.length > 0) {
    const next: [Visit, Link][] = [];
    // Judged side by side for the downloads, then again in order where an earlier edge can have changed the answer.
    const previews = await Promise.all(
      level.map(async ([visit, link]) => {
        const preview = await judge(pinning, edgeOf(job, tree, visit, link), kept);
        const { source } = preview;
        if (source && 'version' in source && job.managerKind !== 'berry') await registry.tarball(source);
        return preview;
      }),
    );
    const movesAny = previews.some(({ source }) => source);
    for (const preview of previews) {
      const { visit, link } = preview.edge;
      const isFinal = !movesAny && link.kind !== 'peer';
      const outcome = isFinal ? preview : await judge(pinning, edgeOf(job, tree, visit, link), kept);
      outcomes.push(outcome);
      const { edge, source, released } = outcome;
      const copy = source ? !dry && (await move(pinning, edge, source, kept)) : edge.current;
      if (!copy || kept.has(copy.key)) continue;
      kept.add(copy.key);
      if (visit.chain.length > MAX_DEPTH) throw new Error(`${copy.name} needs versions that never settle`);
      for (const pair of linksOf({ copy, chain: [...visit.chain, copy], released })) {
        (pair[1].kind === 'peer' ? peers : next).push(pair);
      }
    }
    level = next.length > 0 ? next : peers.splice(0);
  }
  return outcomes;
}

function workspaceVisits({ job, tree, extraLinks }: Pinning): Visit[] {
  return Object.entries(job.requests.workspaces).map(([folder, specs]) => {
    const copy = tree.workspace(folder, specs);
    if (folder !== '.') return { copy, folder, chain: [copy], released: false };
    return { copy: { ...copy, links: [...copy.links, ...extraLinks] }, folder, chain: [], released: false };
  });
}

async function judge({ job, chooser, registry }: Pinning, edge: Edge, kept: Set<string>): Promise<Outcome> {
  const { current, request, link, visit } = edge;
  const stay = { edge, source: null, released: edge.change !== 'none' };
  // What the manager left out stays out. Berry gives a new copy its dependencies by itself.
  const isOwed = job.managerKind !== 'berry' && (visit.copy.placed || job.extraneous.includes(link.alias));
  if (!current && (link.kind === 'peer' || !isOwed)) return stay;
  if (job.replacement && !current?.local && (current?.name ?? request?.name) === job.replacement.name) {
    return { edge, source: current?.placed ? null : packedFile(job.replacement), released: true };
  }
  if (!request) {
    if (current || link.kind !== 'regular' || edge.spec === '-') return stay;
    throw new Error(`${visit.copy.name} needs ${link.alias} from ${edge.spec}, which is not in a registry`);
  }
  const { name, range } = request;
  if (link.kind === 'peer' && current && (kept.has(current.key) || !admits(range, current.version)))
    return stay;
  const { version, released } = await chooser.choose(edge, name, range);
  if (current?.name === name && current.version === version) return { edge, source: null, released };
  if (version === null) {
    if (link.kind !== 'regular') return stay;
    throw new Error(`${visit.copy.name} needs ${name}@${range}, which the registry does not have`);
  }
  const isUnfit =
    link.kind === 'optional' &&
    job.managerKind !== 'berry' &&
    !(await registry.suitsMachine({ name, version }));
  return isUnfit ? stay : { edge, source: { name, version }, released };
}

function move(
  { job, tree, chooser }: Pinning,
  edge: Edge,
  source: Source,
  kept: Set<string>,
): Promise<Copy | null> {
  const { current, link, spec, request } = edge;
  const reason = own(job.unsafe, source.name) ?? job.unsafe['*'];
  if (reason) throw new Error(`cannot replace ${source.name}: ${reason}`);
  console.log(
    `${source.name} ${current?.version ?? '(absent)'} -> ${'version' in source ? source.version : 'the fixed library'}`,
  );
  const pins = chooser.pinsOf(source.name);
  const isUnwanted = (copy: Copy): boolean =>
    'tarball' in source ||
    (pins.length > 0 ? !pins.includes(copy.version) : admits(request?.range ?? '*', copy.version));
  const evict = current?.name === source.name && !kept.has(current.key) && isUnwanted(current);
  return tree.move({ from: edge.visit.copy, link, spec, source, evict });
}

function packedFile({ name, folder }: { name: string; folder: string }): Source {
  return { name, tarball: join(folder, readdirSync(folder)[0] ?? '') };
}
