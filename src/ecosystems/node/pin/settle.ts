import { listSome } from '../../../support/list-some.js';
import { NOTE_MARKER } from '../../ecosystem.js';
import { admits } from '../requests.js';
import { newest } from './chooser.js';
import type { Edge } from './edge.js';
import { type Outcome, type Pinning, walk } from './walk.js';

const MAX_PASSES = 60;

/** Changes the tree until a whole pass finds every dependency as it should be, which is the check. */
export async function settle(pinning: Pinning): Promise<void> {
  const { job, tree } = pinning;
  if (job.capturedRequests || job.replacement) shareReleased(pinning, await walk(pinning, { dry: true }));
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const outcomes = await walk(pinning, { dry: false });
    if (outcomes.some(({ source }) => source)) tree.apply();
    else if (!assignUnplaced(pinning, outcomes) && !(await addExtraneous(pinning, outcomes))) {
      tree.finish();
      report(pinning, outcomes);
      return;
    }
  }
  throw new Error("the capsule's versions do not settle into one tree");
}

/** A range of the fix that excludes the captured version releases the copy that it loads, for all who share it. */
function shareReleased({ chooser }: Pinning, outcomes: Outcome[]): void {
  for (const { edge, source, released } of outcomes) {
    const { current, change, spec, link } = edge;
    if (current && !source && released && change !== 'none' && spec === link.spec && link.kind !== 'peer') {
      chooser.askedFor.add(`${current.name}@${current.version}`);
    }
  }
}

/** Finds a dependent for captured versions that no range led to. False when there is none left. */
function assignUnplaced({ chooser, job }: Pinning, outcomes: Outcome[]): boolean {
  const open = outcomes.filter(
    ({ edge, released }) => edge.current && edge.request && !released && edge.link.kind !== 'peer',
  );
  const plans = unplaced({ chooser, job }, outcomes).flatMap(({ name, version }) => {
    const edges = open.map(({ edge }) => edge).filter(({ request }) => request?.name === name);
    const free = edges.filter(({ id }) => !chooser.assigned.has(id));
    const pins = chooser.pinsOf(name);
    const versionOf = (edge: Edge): string => edge.current?.version ?? '';
    // The reporter's install was out of date, or changed by hand: it held a version outside the range.
    const outdated = free.filter(
      (edge) => !pins.includes(versionOf(edge)) && mayBreakRange({ chooser }, edge),
    );
    const spare = free.find(
      (edge) =>
        admits(edge.request?.range ?? '', version) &&
        edges.some((other) => other.id !== edge.id && versionOf(other) === versionOf(edge)),
    );
    const takers = spare ? [spare] : outdated;
    const stayers = spare
      ? edges.filter((edge) => edge.id !== spare.id && admits(edge.request?.range ?? '', version))
      : [];
    const entries = [
      ...stayers.map((edge) => [edge.id, versionOf(edge)] as const),
      ...takers.map(({ id }) => [id, version] as const),
    ];
    return takers[0] ? { name, depth: takers[0].visit.chain.length, entries } : [];
  });
  // A change near the root decides what lies below it, so that comes first.
  const depth = Math.min(...plans.map((plan) => plan.depth));
  const nearest = new Map(plans.filter((plan) => plan.depth === depth).map((plan) => [plan.name, plan]));
  for (const { entries } of nearest.values())
    for (const [id, version] of entries) chooser.assigned.set(id, version);
  return nearest.size > 0;
}

/** A copy that twin placed gets what it needs, and a platform's binary must match the package that loads it. */
function mayBreakRange({ chooser }: Pick<Pinning, 'chooser'>, { visit, link, change }: Edge): boolean {
  if (change !== 'none') return false;
  const { copy, folder } = visit;
  return (
    folder !== undefined ||
    (link.kind === 'regular' && !copy.placed && chooser.pinsOf(copy.name).includes(copy.version))
  );
}

async function addExtraneous(
  { job, chooser, registry, extraLinks }: Pinning,
  outcomes: Outcome[],
): Promise<boolean> {
  const linked = new Set(
    outcomes.flatMap(({ edge }) =>
      [edge.link.alias, edge.current?.name].filter(() => edge.current || edge.link.kind !== 'peer'),
    ),
  );
  const count = extraLinks.length;
  for (const name of job.extraneous.filter((each) => !linked.has(each))) {
    const version = newest(chooser.pinsOf(name));
    if (
      version &&
      (await chooser.isPublished(name, version)) &&
      (await registry.suitsMachine({ name, version }))
    ) {
      extraLinks.push({ alias: name, spec: version, kind: 'optional' });
    }
  }
  return extraLinks.length > count;
}

function report(pinning: Pinning, outcomes: Outcome[]): void {
  const { job, chooser } = pinning;
  const copies = outcomes.flatMap(({ edge, released }) =>
    edge.current && !edge.current.local ? { ...edge.current, released } : [],
  );
  if (job.replacement && !copies.some(({ name }) => name === job.replacement?.name)) {
    throw new Error(`the project installs no package named ${job.replacement.name}`);
  }
  const isUnpinned = ({ name, version }: { name: string; version: string }): boolean =>
    chooser.pinsOf(name).length > 0 && !chooser.pinsOf(name).includes(version);
  const released = copies.filter((copy) => copy.released && isUnpinned(copy));
  const missing = unplaced(pinning, outcomes).filter(
    ({ name }) => copies.some((copy) => copy.name === name) && !released.some((copy) => copy.name === name),
  );
  note("Released from the capsule's version by the fix:", released);
  note('Nothing here depends on these versions that the reporter had:', missing);
}

function unplaced(
  { job, chooser }: Pick<Pinning, 'job' | 'chooser'>,
  outcomes: Outcome[],
): { name: string; version: string }[] {
  const present = new Set(outcomes.map(({ edge }) => `${edge.current?.name}@${edge.current?.version}`));
  return Object.keys(job.drifted)
    .flatMap((name) => chooser.driftedOf(name).map((version) => ({ name, version })))
    .filter(({ name, version }) => !present.has(`${name}@${version}`));
}

function note(heading: string, packages: { name: string; version: string }[]): void {
  const ids = [...new Set(packages.map(({ name, version }) => `${name}@${version}`))];
  if (ids.length > 0) console.log(`${NOTE_MARKER}${heading} ${listSome(ids)}.`);
}
