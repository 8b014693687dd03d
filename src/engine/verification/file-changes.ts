import { type FileChange, isCodeFile } from '../../failure/index.js';
import type { Tree } from '../../source/tree.js';

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_TOTAL_BYTES = 64 * 1024 * 1024;
const INSTALL_FOLDER =
  /^(?:(?!(?:_*tests?_*|_*fixtures?_*|specs?|examples?)\/)[^/]+\/)*?(?:node_modules|\.?venv)\//;

/** The text of each changed file, smallest first. Binary and very large files come as their hashes. */
export function fileChanges(before: Tree, after: Tree): Promise<FileChange[]> {
  const size = (path: string): number =>
    Math.max(...[before, after].map((tree) => tree.entries.get(path)?.bytes ?? 0));
  let total = 0;
  const paths = before.pathsChangedIn(after).sort((one, other) => size(one) - size(other));
  return Promise.all(
    paths.map(async (path) => {
      total += size(path);
      const fits = size(path) <= MAX_FILE_BYTES && total <= MAX_TOTAL_BYTES;
      const side = async (tree: Tree): Promise<string | null> => {
        const text = fits ? await tree.read(path) : null;
        const isBinary = text === null || (text.includes('\0') && !isCodeFile(path));
        return isBinary ? (tree.entries.get(path)?.id ?? null) : text;
      };
      const [was, is] = await Promise.all([side(before), side(after)]);
      return { path, before: was, after: is, unread: !fits };
    }),
  );
}

/** A file that the fix writes over an installed package, which the next real install would undo. */
export function editedInstalledFile(before: Tree, changes: FileChange[]): string | undefined {
  return changes.find(({ path, after }) => {
    const folder = after === null ? undefined : INSTALL_FOLDER.exec(path)?.[0];
    return folder !== undefined && !before.paths.some((tracked) => tracked.startsWith(folder));
  })?.path;
}
