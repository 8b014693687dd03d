import { posix } from 'node:path';
import type { Upload } from '../backends/backend.js';
import { guestPaths } from '../support/guest-paths.js';
import { keepOnly } from './edit-tree.js';
import { SUBMODULE_MODE, type Tree } from './tree.js';

// Past these, a difference is worth a layer of its own instead of an upload to each fork.
const MAX_SMALL_PATHS = 200;
const MAX_SMALL_BYTES = 4 * 1024 * 1024;

export function treeUpload(tree: Tree, crlf: boolean): Upload {
  return { archive: { into: guestPaths.repo, tar: tree.store.stream(archiveArguments(tree, crlf)) } };
}

/** What turns a checkout of `from` into one of `to`. */
interface Difference {
  isEmpty: boolean;
  /** A small difference is held in memory, so its upload can be sent to many forks. */
  isSmall: boolean;
  upload(): Promise<Upload>;
}

export function differenceBetween(from: Tree, to: Tree, crlf: boolean): Difference {
  const changed = from.pathsChangedIn(to);
  const written = changed.filter((path) => to.has(path) && to.entries.get(path)?.mode !== SUBMODULE_MODE);
  const bytes = written.reduce((sum, path) => sum + (to.entries.get(path)?.bytes ?? 0), 0);
  const isAttributes = (path: string): boolean => posix.basename(path) === '.gitattributes';
  const rewritesAll = changed.some(isAttributes);
  const isSmall = !rewritesAll && changed.length <= MAX_SMALL_PATHS && bytes <= MAX_SMALL_BYTES;
  return {
    isEmpty: changed.length === 0,
    isSmall,
    async upload() {
      const gone = changed.filter((path) => !to.has(path));
      const remove = withEmptiedFolders(gone, to).map((path) => `${guestPaths.repo}/${path}`);
      if (written.length === 0 && !rewritesAll) return { remove };
      if (isSmall) return { remove, ...(await smallUpload(to, crlf, written)) };
      const part = rewritesAll ? to : await keepOnly(to, [...written, ...to.paths.filter(isAttributes)]);
      return { remove, ...treeUpload(part, crlf) };
    },
  };
}

/** git leaves no empty folder behind, and to Python one would still be a package. */
function withEmptiedFolders(gone: string[], tree: Tree): string[] {
  if (gone.length === 0) return [];
  const folders = new Set(tree.paths.flatMap(foldersAbove));
  return [...new Set(gone.map((path) => foldersAbove(path).find((folder) => !folders.has(folder)) ?? path))];
}

function foldersAbove(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, at) => parts.slice(0, at + 1).join('/'));
}

/** Plain files go one by one, which spares each fork the loading of its unpacker. */
async function smallUpload(tree: Tree, crlf: boolean, paths: string[]): Promise<Upload> {
  const tar = await tree.store.bytes(archiveArguments(tree, crlf, paths));
  if (!paths.every((path) => tree.entries.get(path)?.mode.startsWith('100')))
    return { archive: { into: guestPaths.repo, tar } };
  const { Parser } = await import('tar');
  const files: Promise<NonNullable<Upload['files']>[number]>[] = [];
  const parser = new Parser({
    strict: true,
    filter: (path) => !path.endsWith('/'),
    onReadEntry(entry) {
      const path = `${guestPaths.repo}/${entry.path}`;
      files.push(entry.concat().then((content) => ({ path, content, mode: entry.mode })));
    },
  });
  await new Promise((resolve, reject) => parser.on('end', resolve).on('error', reject).end(tar));
  return { files: await Promise.all(files) };
}

function archiveArguments(tree: Tree, crlf: boolean, paths: string[] = []): string[] {
  const settings = ['-c', `core.autocrlf=${crlf}`, '-c', 'core.eol=lf', '-c', 'tar.umask=022'];
  return [...settings, 'archive', '--format=tar', tree.id, '--', ...paths];
}
