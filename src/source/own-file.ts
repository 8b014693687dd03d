import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import type { AnyOptions } from '../runs/options.js';
import { hasErrorCode } from '../support/errors.js';
import { askGit } from './git.js';
import { findClone, resolveIn, rootOf } from './local-clone.js';

interface OwnFile {
  text: string | null;
  isChangedByFix: boolean;
}

/** A settings file at the top of the user's clone. Where that clone is the fix, as it was before the fix. */
export async function readOwnFile(name: string, capsule: Capsule, options: AnyOptions): Promise<OwnFile> {
  if (options.cwd === undefined) return { text: null, isChangedByFix: false };
  const root = rootOf(options.cwd);
  const current = await readFile(join(root, name), 'utf8').catch((error) => {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  });
  if (!(await isPartOfFix(root, name, options))) return { text: current, isChangedByFix: false };
  const text = await textAt(root, name, options.base ?? capsule.repo?.commit);
  return { text, isChangedByFix: current?.replaceAll('\r', '') !== text?.replaceAll('\r', '') };
}

/** With `--worktree .`, `--package name=.` or a fix's commit checked out, the current clone is the fix's own tree. */
async function isPartOfFix(root: string, name: string, { fix, cwd = root }: AnyOptions): Promise<boolean> {
  if (!fix || fix.kind === 'patch') return false;
  const clone = await findClone(root);
  if (!clone) return fix.kind === 'package' && resolve(cwd, fix.path) === root;
  const rootAround = async (folder: string): Promise<string | undefined> =>
    (await findClone(resolve(cwd, folder)))?.root;
  const [own, fixed] = await (fix.kind === 'ref'
    ? Promise.all([resolveIn(clone, 'HEAD'), resolveIn(clone, fix.ref)])
    : Promise.all([clone.root, rootAround(fix.kind === 'worktree' ? fix.folder : fix.path)]));
  if (own === null || own !== fixed) return false;
  const outside = fix.kind === 'ref' ? ['ls-files', '--others', name] : ['check-ignore', name];
  return !(await askGit(outside, { cwd: root }));
}

/** Only a commit of the clone's own history counts, since a capsule can name any. */
async function textAt(root: string, name: string, ref: string | null | undefined): Promise<string | null> {
  if (
    !ref ||
    (await askGit(['merge-base', '--is-ancestor', '--end-of-options', ref, 'HEAD'], { cwd: root })) === null
  )
    return null;
  return askGit(['cat-file', 'blob', `${ref}:${name}`], { cwd: root });
}
