import type { Outline } from './patch-outline.js';
import type { Tree } from './tree.js';

// Each folder that is tried costs a few git processes.
const MAX_FOLDERS = 12;

/** How the names in a patch become paths in the tree. */
export interface Placement {
  /** Leading parts to drop, such as git's `a/` and `b/`. */
  strip: number;
  /** Empty for the root, else with a final slash. */
  folder: string;
}

/**
 * Folders below the root are offered only when the root has none of the files that the patch edits,
 * so that a stale patch never lands on a copy of its file.
 */
export function placementsOf(tree: Tree, outline: Outline): { root: Placement; below: Placement[] } {
  const { files, sources, gitStrip } = outline;
  const usual = gitStrip ?? (files.some(hasPrefixes) ? 1 : 0);
  const editedAt = (strip: number): string[] => [
    ...files.flatMap(({ from, to }) => (from ? [from, to ?? from] : [])).map((name) => stripped(name, strip)),
    ...sources,
  ];
  const fitsRoot = (strip: number): boolean => editedAt(strip).some((path) => tree.has(path));
  const folders = fitsRoot(usual) ? [] : foldersHolding(tree, editedAt(usual).slice(0, 2));
  // Plain diff does not mark its prefixes, so the guess at them can be wrong.
  const wasMisread = gitStrip === null && folders.length === 0 && !fitsRoot(usual) && fitsRoot(1 - usual);
  return {
    root: { strip: wasMisread ? 1 - usual : usual, folder: '' },
    below: folders.length > MAX_FOLDERS ? [] : folders.map((folder) => ({ strip: usual, folder })),
  };
}

export function pathAt({ strip, folder }: Placement, name: string): string {
  return folder + stripped(name, strip);
}

export function gitOptionsFor({ strip, folder }: Placement): string[] {
  return [`-p${strip}`, ...(folder ? [`--directory=${folder}`] : [])];
}

/** `a/` and `b/`, or the two folders of `diff -ru old new`. */
function hasPrefixes({ from, to }: Outline['files'][number]): boolean {
  if (from === null || to === null) return /^[ab]\//.test(from ?? to ?? '');
  if (from === to) return /^(?:[ab]|\.)\//.test(from);
  return (
    (from.includes('/') && to.includes('/') && stripped(from, 1) === stripped(to, 1)) ||
    /^(?:b|\.)\//.test(to)
  );
}

function foldersHolding(tree: Tree, names: string[]): string[] {
  const folders = names.flatMap((name) =>
    tree.paths.filter((path) => path.endsWith(`/${name}`)).map((path) => path.slice(0, -name.length)),
  );
  return [...new Set(folders)];
}

function stripped(name: string, strip: number): string {
  return strip === 0 ? name : name.slice(name.indexOf('/') + 1);
}
