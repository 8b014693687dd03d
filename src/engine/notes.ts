import type { Capsule } from '../capsule/schema.js';
import type { Reading } from '../failure/index.js';
import { gapNotes } from '../lab/fidelity/index.js';
import type { Lab } from '../lab/lab.js';
import { namesMentionedIn } from '../source/mentions.js';
import type { Tree } from '../source/tree.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';

/** Notes on what twin could not copy. The promise may be awaited late. */
export function findGaps(lab: Lab, capsule: Capsule, tree?: Tree): Promise<string[]> {
  const gaps = gapNotes({
    capsule,
    system: lab.system,
    supplied: Object.keys(lab.options.env ?? {}),
    mentioned: async (names) => (tree ? namesMentionedIn(tree, names) : new Set()),
    paths: tree?.paths ?? [],
  });
  gaps.catch(() => {});
  return gaps;
}

export function notesOn(lab: Lab, failure: Reading | null, gaps: string[]): string[] {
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
    ...gaps,
  ].map(printable);
}
