import type { Capsule } from '../capsule/schema.js';
import type { Gap } from '../factors/factor.js';
import type { Reading } from '../failure/index.js';
import { cluesFor } from '../lab/clues.js';
import { gapsIn } from '../lab/fidelity/gaps.js';
import type { Lab } from '../lab/lab.js';
import type { Tree } from '../source/tree.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';

/** What twin could not copy, the likeliest cause first. The promise may be awaited late. */
export function findGaps(lab: Lab, capsule: Capsule, tree?: Tree): Promise<Gap[]> {
  const gaps = cluesFor(lab, capsule, tree).then((clues) => gapsIn(clues, lab.system));
  gaps.catch(() => {});
  return gaps;
}

export function notesOn(lab: Lab, failure: Reading | null, gaps: Gap[]): string[] {
  const refused = [...lab.journal.refusedHosts];
  return [
    ...lab.journal.notes,
    ...(failure?.failures.length === 0
      ? ['The captured command printed nothing about its failure, so only its exit code identifies it.']
      : []),
    ...(refused.length > 0
      ? [
          `The machine was refused these hosts: ${listSome(refused)}. If you trust one and the project needs it, pass --allow-host.`,
        ]
      : []),
    ...gaps.flatMap(({ note }) => note ?? []),
  ].map(printable);
}
