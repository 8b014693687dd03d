import { listSome } from '../../../support/list-some.js';
import { NOTE_MARKER } from '../../ecosystem.js';
import type { PackageId } from '../requests.js';
import { addExtraneous, assignUnplaced, unplaced } from './unplaced.js';
import { type Outcome, type Pinning, walk } from './walk.js';

const MAX_PASSES = 60;

/** Changes the tree until a whole pass finds every dependency as it should be, which is the check. */
export async function settle(pinning: Pinning): Promise<void> {
  const { job, tree, chooser } = pinning;
  if (job.capturedRequests || job.replacement) shareReleased(pinning, await walk(pinning, { dry: true }));
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const outcomes = await walk(pinning, { dry: false });
    if (outcomes.some(({ source }) => source)) tree.apply();
    else if (!assignUnplaced(pinning, outcomes) && !(await addExtraneous(pinning, outcomes))) {
      const loaded = new Set(outcomes.map(({ edge }) => edge.current?.key));
      tree.finish(({ key, name, version }) => loaded.has(key) || chooser.pinsOf(name).includes(version));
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

function report(pinning: Pinning, outcomes: Outcome[]): void {
  const { job, chooser } = pinning;
  const copies = outcomes.flatMap(({ edge, released }) =>
    edge.current && !edge.current.local ? { ...edge.current, released } : [],
  );
  if (job.replacement && !copies.some(({ name }) => name === job.replacement?.name)) {
    throw new Error(`the project installs no package named ${job.replacement.name}`);
  }
  const isUnpinned = ({ name, version }: PackageId): boolean =>
    chooser.pinsOf(name).length > 0 && !chooser.pinsOf(name).includes(version);
  const released = copies.filter((copy) => copy.released && isUnpinned(copy));
  const missing = unplaced(pinning, outcomes).filter(
    ({ name }) => copies.some((copy) => copy.name === name) && !released.some((copy) => copy.name === name),
  );
  note("Released from the capsule's version by the fix:", released);
  note('Nothing here depends on these versions that the reporter had:', missing);
}

function note(heading: string, packages: PackageId[]): void {
  const ids = [...new Set(packages.map(({ name, version }) => `${name}@${version}`))];
  if (ids.length > 0) console.log(`${NOTE_MARKER}${heading} ${listSome(ids)}.`);
}
