import { diffLines } from 'diff';
import type { Range } from '../../syntax/parse.js';
import type { Tree } from '../tree.js';

const MAX_FILE_BYTES = 16 * 1024 ** 2;
const MAX_TOTAL_BYTES = 64 * 1024 ** 2;
const MAX_EDITED_LINES = 4000;

/** A changed file. A text is null where the file is absent, a link, or too large. */
export interface Change {
  path: string;
  before: string | null;
  after: string | null;
  isTooLarge: boolean;
}

/** Smallest first, so that one huge file does not keep the others from being read. */
export function changesBetween(before: Tree, after: Tree): Promise<Change[]> {
  const size = (path: string): number =>
    Math.max(...[before, after].map((tree) => tree.entries.get(path)?.bytes ?? 0));
  let total = 0;
  const paths = before.pathsChangedIn(after).sort((one, other) => size(one) - size(other));
  return Promise.all(
    paths.map(async (path) => {
      total += size(path);
      if (size(path) > MAX_FILE_BYTES || total > MAX_TOTAL_BYTES)
        return { path, before: null, after: null, isTooLarge: true };
      const [was, is] = await Promise.all([before.read(path), after.read(path)]);
      return { path, before: was, after: is, isTooLarge: false };
    }),
  );
}

export async function readIfSmall(tree: Tree, path: string): Promise<string | null> {
  return (tree.entries.get(path)?.bytes ?? 0) > MAX_FILE_BYTES ? null : tree.read(path);
}

/** Where the removed lines are in the old text, and the added ones in the new. */
export function editedRanges({ before, after }: Pick<Change, 'before' | 'after'>): {
  before: Range[];
  after: Range[];
} {
  const [old, now] = [before ?? '', after ?? ''];
  const parts = diffLines(old, now, { maxEditLength: MAX_EDITED_LINES });
  if (!parts) return { before: [{ start: 0, end: old.length }], after: [{ start: 0, end: now.length }] };
  const rangesIn = (side: typeof parts): Range[] => {
    let end = 0;
    return side.flatMap(({ value, added, removed }) => {
      end += value.length;
      return added || removed ? [{ start: end - value.length, end }] : [];
    });
  };
  return {
    before: rangesIn(parts.filter(({ added }) => !added)),
    after: rangesIn(parts.filter(({ removed }) => !removed)),
  };
}
