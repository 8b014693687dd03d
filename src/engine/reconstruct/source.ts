import { isUtf8 } from 'node:buffer';
import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import { MAX_DIFF_BYTES } from '../../capture/source/diff.js';
import { withoutCredentials } from '../../capture/source/published.js';
import type { Lab } from '../../lab/lab.js';
import type { Redactor } from '../../redaction/index.js';
import type { ReconstructOptions } from '../../runs/options.js';
import { GitError, runGit, unlessGitRefuses, userGitEnv } from '../../source/git.js';
import { type Clone, findClone } from '../../source/local-clone.js';
import { applySavedPatch, readPatch } from '../../source/patch.js';
import { commitFrom, type Snapshot, withLinkedTree } from '../../source/snapshot.js';
import { TwinError, usageError } from '../../support/errors.js';

interface PatchedSource {
  anchor: Snapshot;
  snapshot: Snapshot;
  /** Redacted. */
  repo: NonNullable<Capsule['repo']>;
}

/** Where the command runs: as told, else where the user stands in their clone, else at the root. */
export async function commandFolder({ directory, repo, cwd }: ReconstructOptions): Promise<string> {
  if (repo !== undefined) return directory ?? '.';
  const clone = cwd === undefined ? null : await findClone(cwd);
  if (cwd === undefined || !clone)
    throw usageError('there is no repository to build the machine from', 'Name one with --repo.');
  return directory ?? (relative(clone.root, await realpath(cwd)).replaceAll(sep, '/') || '.');
}

/** The commit with the patch on top, and both as a capsule records them. */
export async function patchedSource(
  lab: Lab,
  { repo, cwd = '.', ref, patch }: ReconstructOptions,
  redactor: Redactor,
): Promise<PatchedSource> {
  const place =
    repo === undefined
      ? ({ kind: 'clone', folder: cwd } as const)
      : ({ kind: 'repo', location: repo } as const);
  const anchor = await lab.journal.sourceStep(() => commitFrom(lab, ref ?? 'HEAD', [place], null));
  const snapshot = patch === undefined ? anchor : await withPatch(lab, anchor, patch);
  const original = await diffBetween(anchor, snapshot);
  const diff = redactor.diff(original);
  const { clone, url } = anchor.parent;
  const remote = clone ? await ask(clone, 'config', 'remote.origin.url') : url;
  if (
    clone &&
    ref === undefined &&
    patch === undefined &&
    (await ask(clone, '--no-optional-locks', 'status', '--porcelain', '-uno'))
  )
    lab.journal.note('Your uncommitted changes are not on the machine. Pass them with --patch.');
  return {
    anchor,
    snapshot,
    repo: {
      remote: remote ? redactor.text(withoutCredentials(remote)) : null,
      commit: anchor.commit,
      branch: null,
      dirty: diff !== '',
      ...{ diff, diffTruncated: false, diffRedacted: diff !== original, untracked: [] },
    },
  };
}

async function withPatch(lab: Lab, anchor: Snapshot, patch: string | Uint8Array): Promise<Snapshot> {
  const linked = await applySavedPatch(anchor.linked, readPatch(patch)).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    throw new TwinError(
      'patch-does-not-apply',
      `the patch does not apply to ${anchor.commit.slice(0, 12)}: ${error.message}`,
      {
        hint: 'Make it on that commit, or name its own with --ref.',
      },
    );
  });
  return { ...(await withLinkedTree(lab, anchor, linked)), anonymous: false };
}

/** As git writes it, so that it applies on replay however the patch was saved. */
async function diffBetween({ linked: from }: Snapshot, { linked: to }: Snapshot): Promise<string> {
  if (from.id === to.id) return '';
  const diff = await from.store.bytes([
    'diff-tree',
    '--patch',
    '--full-index',
    '--no-renames',
    from.id,
    to.id,
  ]);
  if (diff.length <= MAX_DIFF_BYTES && isUtf8(diff) && !diff.includes('\nBinary files '))
    return diff.toString();
  throw usageError(
    'a capsule holds a diff of UTF-8 text, of 200,000 bytes at most',
    'Commit the other changes, and name that commit with --ref.',
  );
}

async function ask({ root }: Clone, ...args: string[]): Promise<string | undefined> {
  return (await unlessGitRefuses(runGit(args, { cwd: root, env: userGitEnv() })))?.toString().trim();
}
