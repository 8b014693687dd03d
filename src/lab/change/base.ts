import { realpath } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import type { ChangeOptions } from '../../runs/options.js';
import { branchPointOf, mergeBaseOf, parentOf } from '../../source/history.js';
import { type Clone, findClone, resolveIn } from '../../source/local-clone.js';
import { isRemoteUrl } from '../../source/remote-url.js';
import { usageError } from '../../support/errors.js';

export interface Base {
  /** A full hash where a clone could tell. */
  ref: string;
  /** Where the user stands, from the repository's root. */
  folder: string;
  notes: string[];
}

/** The commit that a change is compared with. All that differs from there is the change's own work. */
export async function findBase({ fix, base, cwd, repo }: ChangeOptions): Promise<Base> {
  if (fix.kind === 'package')
    throw usageError(
      'a fix in a dependency needs a capsule',
      'Capture the failure first, and give its capsule.',
    );
  const path =
    fix.kind === 'worktree'
      ? fix.folder
      : repo === undefined || !isRemoteUrl(repo)
        ? (repo ?? '.')
        : undefined;
  const start = cwd !== undefined && path !== undefined ? resolve(cwd, path) : undefined;
  const clone = start === undefined ? null : await findClone(start);
  if (start === undefined && base !== undefined) return { ref: base, folder: '.', notes: [] };
  if (start === undefined)
    throw usageError('without a clone, twin cannot tell where the change starts', 'Name the base.');
  if (!clone)
    throw usageError(
      `${start} is not in a git clone`,
      'Run twin in the clone that holds the change, or give a capsule.',
    );

  const folder = relative(clone.root, await realpath(start)).replaceAll(sep, '/') || '.';
  const tipName = fix.kind === 'ref' ? fix.ref : 'HEAD';
  const [tip, given] = await Promise.all([
    resolveIn(clone, tipName),
    base === undefined ? null : resolveIn(clone, base),
  ]);
  if (base !== undefined && !given) throw usageError(`the base, ${base}, is no commit of ${clone.root}`);
  if (!tip)
    throw usageError(
      `${tipName} is no commit of ${clone.root}`,
      fix.kind === 'ref' ? undefined : 'Commit the project once, before the change.',
    );
  if (fix.kind === 'patch') return { ref: given ?? tip, folder, notes: [] };
  if (!given) return { ref: await defaultBase(clone, tip, fix.kind === 'ref'), folder, notes: [] };
  // Against a base that has moved on, the change would seem to undo all that came since.
  const ref = (await mergeBaseOf(clone, given, tip)) ?? given;
  const notes =
    ref === given
      ? []
      : [`The change is behind ${base}, so it is judged against ${ref.slice(0, 12)}, where it began.`];
  return { ref, folder, notes };
}

/** A commit that is on the default branch already is judged against its parent. */
async function defaultBase(clone: Clone, tip: string, isCommit: boolean): Promise<string> {
  const point = (await branchPointOf(clone, tip)) ?? tip;
  return point === tip && isCommit ? ((await parentOf(clone, tip)) ?? tip) : point;
}
