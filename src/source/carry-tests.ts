import type { Reading } from '../failure/index.js';
import { copyPaths } from './edit-tree.js';
import { isTestPath } from './fix/check-paths.js';
import { type SplitFile, splitFix, withChecks } from './fix/split.js';
import type { Snapshot } from './snapshot.js';
import type { Tree } from './tree.js';

/** Where a failure was seen. */
export interface FailingState {
  tree: Tree;
  /** The commit beneath the reporter's changes. */
  committed: Tree;
  failure: Reading;
  argv: string[];
  cwd: string;
}

/**
 * Another commit with the failing tests as the reporter had them, and the data and helpers that tests use.
 * Its code, its settings and its other tests stay its own.
 */
export async function withFailingTests(commit: Snapshot, failing: FailingState): Promise<Snapshot> {
  const { tree: reporters, committed, failure, argv, cwd } = failing;
  const split = await splitFix({ before: reporters, after: commit.tree, failure, argv, cwd });
  const own = new Set([
    ...split.failures.flatMap(({ files }) => files),
    ...split.checkingScripts,
    ...split.command.namedFiles.filter(isTestPath),
  ]);
  const isOtherTest = (path: string): boolean =>
    !own.has(path) && split.languages.some(({ testFile }) => testFile.test(path));
  const isCarried = ({ path, changesChecks, splitter }: SplitFile): boolean =>
    changesChecks === 'tests' && reporters.has(path) && (splitter ? own.has(path) : !isOtherTest(path));
  const checked = await withChecks(
    { ...split, files: split.files.filter(isCarried) },
    commit.tree,
    reporters,
  );
  const absent = reporters.paths.filter(
    (path) => !checked.has(path) && (own.has(path) || (!committed.has(path) && !isOtherTest(path))),
  );
  const tree = await copyPaths(checked, reporters, absent);
  return tree.id === commit.tree.id ? commit : { ...commit, tree };
}
