import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, TwinError } from '../support/errors.js';
import { editTree } from './edit-tree.js';
import { unlessGitRefuses } from './git.js';
import { type Clone, findClone, readWorkTree } from './local-clone.js';
import { type Located, locate, type Place, type SourceContext } from './locate.js';
import { submoduleUrl } from './remote-url.js';
import { SUBMODULE_MODE, type Tree } from './tree.js';

const MAX_DEPTH = 5;
const MAX_SUBMODULES = 200;

export interface Parent extends Pick<Located, 'clone' | 'url'> {
  /** Takes each checked-out submodule as it stands, not at its recorded commit. */
  asItStands?: boolean;
}

interface Filled {
  tree: Tree;
  anonymous: boolean;
  notes: string[];
}

/** Puts each submodule's files where its link is. */
export async function fillSubmodules(
  context: SourceContext,
  tree: Tree,
  parent: Parent,
  depth = 0,
): Promise<Filled> {
  const links = [...tree.entries].filter(([, entry]) => entry.mode === SUBMODULE_MODE);
  const result: Filled = { tree, anonymous: true, notes: [] };
  if (links.length === 0) return result;
  if (depth >= MAX_DEPTH || links.length > MAX_SUBMODULES) {
    throw new TwinError('source-too-large', 'the project is past the limit of 200 submodules, 5 deep');
  }
  const urls = await declaredUrls(tree);
  result.tree = await editTree(tree, async (git) => {
    for (const [path, { id }] of links) {
      try {
        const filled = await loadSubmodule(context, { path, id, url: urls.get(path) }, parent, depth);
        await git(['update-index', '-z', '--index-info'], `0 ${'0'.repeat(40)}\t${path}\0`);
        await git(['read-tree', '-i', `--prefix=${path}/`, filled.tree.id]);
        result.anonymous &&= filled.anonymous;
        result.notes.push(...filled.notes);
      } catch (error) {
        if (!(error instanceof TwinError) || error.code === 'disk-full') throw error;
        result.notes.push(`The submodule ${path} is left empty: ${messageOf(error)}.`);
      }
    }
  });
  return result;
}

async function loadSubmodule(
  context: SourceContext,
  link: { path: string; id: string; url: string | undefined },
  parent: Parent,
  depth: number,
): Promise<Filled> {
  const clone = await checkedOutAt(parent.clone, link.path);
  if (clone && parent.asItStands) {
    const tree = await readWorkTree(context.store, clone);
    const filled = await fillSubmodules(context, tree, { clone, url: null, asItStands: true }, depth + 1);
    return { ...filled, anonymous: false };
  }
  const places: Place[] = clone ? [{ kind: 'clone', folder: clone.root }] : [];
  if (link.url) {
    const base = link.url.startsWith('.') ? parent.url : null;
    places.push({ kind: 'remote', url: base ? submoduleUrl(link.url, base) : link.url });
  }
  const located = await locate(context, link.id, places);
  const filled = await fillSubmodules(context, located.tree, located, depth + 1);
  return { ...filled, anonymous: filled.anonymous && located.anonymous };
}

async function checkedOutAt(parent: Clone | null, path: string): Promise<Clone | null> {
  const folder = parent && join(parent.root, path);
  const clone = folder && existsSync(join(folder, '.git')) ? await findClone(folder) : null;
  return clone?.root === folder ? clone : null;
}

async function declaredUrls(tree: Tree): Promise<Map<string, string>> {
  const file = tree.entries.get('.gitmodules');
  const args = ['config', '--no-includes', '--list', '-z', '--blob', file?.id ?? ''];
  const listing = file ? await unlessGitRefuses(tree.store.text(args)) : null;
  const settings = new Map(
    (listing ?? '').split('\0').map((entry) => {
      const [key = '', value = ''] = entry.split('\n');
      return [key, value];
    }),
  );
  return new Map(
    [...settings]
      .filter(([key]) => key.endsWith('.path'))
      .map(([key, path]) => [path, settings.get(key.replace(/path$/, 'url')) ?? '']),
  );
}
