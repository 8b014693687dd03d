import { afterAll } from 'vitest';
import { readRun } from '../../../src/failure/index.js';
import { EMPTY_TREE, writeEmbedded } from '../../../src/source/edit-tree.js';
import { readFix } from '../../../src/source/fix/read-fix.js';
import { splitFix } from '../../../src/source/fix/split.js';
import { ObjectStore } from '../../../src/source/object-store.js';
import { Tree } from '../../../src/source/tree.js';
import { twinEnv } from '../../support/twin.js';
import { recorded } from '../failure/recorded.js';

Object.assign(process.env, twinEnv);
const store = await ObjectStore.temporary(new AbortController().signal);
afterAll(() => store.remove());

async function treeOf(files) {
  const embedded = Object.entries(files).filter(([, content]) => content !== null);
  return writeEmbedded(
    await Tree.open(store, EMPTY_TREE),
    embedded.map(([path, content]) => ({ path, content, encoding: 'utf8' })),
  );
}

/** A fix that writes `changes` over `files`. `run` is a tool with recorded output, or a run. */
export async function fixOf({ files, command, run, cwd = '.' }, changes = {}) {
  const failure = readRun(typeof run === 'string' ? recorded[run].pipe : run);
  const [before, after] = [await treeOf(files), await treeOf({ ...files, ...changes })];
  return splitFix({
    before,
    after,
    failure,
    cwd,
    argv: Array.isArray(command) ? command : command.split(' '),
  });
}

export const factsOf = async (project, changes) =>
  readFix(await fixOf(project, changes), {
    variables: ['NODE_ENV', 'SHOP_MODE'],
    redactedFiles: [],
    testAtFault: true,
  });

/** The change that replaces text in one of a project's files. */
export function edit({ files }, path, from, to) {
  const content = (files[path] ?? '').replace(from, to);
  if (content === files[path]) throw new Error(`${path} does not hold ${from}`);
  return { [path]: content };
}
