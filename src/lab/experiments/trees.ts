import { writeEmbedded } from '../../source/edit-tree.js';
import { type SplitFix, withChecks } from '../../source/fix/split.js';
import type { Tree } from '../../source/tree.js';
import { groupBy } from '../../support/collections.js';
import { spliced } from '../../syntax/parse.js';
import type { RunExperiment } from '../../verdict/evidence.js';
import type { Edit } from '../../verdict/fix-facts.js';

/** The tree of an experiment that mixes the fix with what was there before it. */
export async function mixedTree(fix: SplitFix, { tree, alteration }: RunExperiment): Promise<Tree> {
  if (tree === 'new-checks') return withChecks(fix, fix.before, fix.after);
  const code = await withEdits(fix.after, alteration?.edits ?? []);
  if (tree === 'fixed') return code;
  return withChecks(fix, code, fix.before, tree === 'original-settings' ? 'settings' : undefined);
}

async function withEdits(tree: Tree, edits: Edit[]): Promise<Tree> {
  const files = [...groupBy(edits, ({ path }) => path)].map(async ([path, own]) => ({
    path,
    content: spliced((await tree.read(path)) ?? '', own),
    encoding: 'utf8' as const,
    executable: tree.isExecutable(path),
  }));
  return writeEmbedded(tree, await Promise.all(files));
}
