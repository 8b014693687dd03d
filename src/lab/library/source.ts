import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, posix, relative, sep } from 'node:path';
import { isGenerated, remadeNames } from '../../ecosystems/files.js';
import { isPrivateDotenv } from '../../redaction/file-kinds.js';
import { commitTree, keepOnly } from '../../source/edit-tree.js';
import { findClone, readPlainFolder } from '../../source/local-clone.js';
import { type Snapshot, workTreeAt } from '../../source/snapshot.js';
import { Tree } from '../../source/tree.js';
import { withoutLogins } from '../../source/without-logins.js';
import { usageError } from '../../support/errors.js';
import type { Lab } from '../lab.js';

const MAX_ARCHIVE_BYTES = 512 * 1024 * 1024;
/** What installs and tools leave behind. It stays out unless it is committed. */
const LEFT_BEHIND = [...remadeNames, '.ssh', '.aws'];
const LOGIN_FILE =
  /^(\.pypirc|[._]netrc|\.git-credentials|pip\.(conf|ini)|auth\.toml|id_[a-z\d]+|.+\.(pem|key|p12))$/;

export interface LibraryFolder {
  snapshot: Snapshot;
  /** The package's own folder, from the snapshot's root. */
  folder: string;
}

export interface LibraryArchive {
  fileName: string;
  content: Buffer;
}

/** A packed file as it is, or a folder as it stands, within its whole clone if it has one. */
export async function readLibrarySource(lab: Lab, path: string): Promise<LibraryFolder | LibraryArchive> {
  if (lab.options.cwd === undefined)
    throw usageError('package cannot be used here, because host paths are off');
  const found = await stat(path).catch(() => null);
  if (found?.isDirectory()) return readFolder(lab, await realpath(path));
  if (!found?.isFile()) throw usageError(`there is no folder or file ${path}`, "Name the fixed library's.");
  if (!/\.(tgz|tar\.gz|whl)$/.test(path))
    throw usageError(`${path} is not a .tgz, .tar.gz or .whl file`, "Or name the library's folder.");
  if (found.size > MAX_ARCHIVE_BYTES) throw usageError(`${path} is over 512 MB`);
  return { fileName: basename(path), content: await readFile(path) };
}

async function readFolder(lab: Lab, path: string): Promise<LibraryFolder> {
  const { store } = lab;
  const clone = await findClone(path);
  if (clone) {
    const folder = relative(clone.root, path).replaceAll(sep, '/') || '.';
    const { tree, commit } = await workTreeAt(lab, path);
    const head = await Tree.open(store, await store.text(['rev-parse', `${commit}^{tree}`]));
    // A clone with no commit gets one made of its work tree.
    const isUnborn = commit === (await commitTree(head));
    // Otherwise the clone ignores this folder, which is then no part of it.
    if (folder === '.' || tree.paths.some((file) => file.startsWith(`${folder}/`)))
      return { snapshot: await withoutLeftovers(tree, isUnborn ? null : head), folder };
  }
  const tree = await readPlainFolder(store, path, LEFT_BEHIND);
  return { snapshot: await withoutLeftovers(tree, null), folder: '.' };
}

/** The result is a commit of its own, so that the machine's `.git` holds nothing that was left out. */
async function withoutLeftovers(whole: Tree, committed: Tree | null): Promise<Snapshot> {
  const isKept = (path: string): boolean =>
    committed?.entries.get(path)?.id === whole.entries.get(path)?.id ||
    !(isPrivateDotenv(path) || LOGIN_FILE.test(posix.basename(path)) || isLeftBehind(path, committed));
  const tree = await withoutLogins(await keepOnly(whole, whole.paths.filter(isKept)));
  const parent = { clone: null, url: null, asItStands: true };
  return { commit: await commitTree(tree), linked: tree, tree, anonymous: false, parent, notes: [] };
}

function isLeftBehind(path: string, committed: Tree | null): boolean {
  const isListed = (name: string): boolean => LEFT_BEHIND.includes(name) || isGenerated(name);
  return !committed?.has(path) && path.split('/').some(isListed);
}
