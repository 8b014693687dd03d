import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LRUCache } from 'lru-cache';
import type { RunOptions } from '../runs/options.js';
import { hasErrorCode, messageOf, TwinError, usageError } from '../support/errors.js';
import type { AccessPolicy } from '../support/network/policy.js';
import { GitError } from './git.js';
import { type Clone, findClone, resolveIn } from './local-clone.js';
import type { ObjectStore } from './object-store.js';
import { fetchCommit, isFullHash, type Remote } from './remote.js';
import { httpsForm, isRemoteUrl } from './remote-url.js';
import { Tree } from './tree.js';

// A commit's hash covers its tree's.
const treeIds = new LRUCache<string, string>({ max: 100 });

export interface SourceContext {
  store: ObjectStore;
  options: Pick<RunOptions, 'cwd' | 'repo' | 'gitAuth'>;
  /** What the host may reach on a stranger's word. */
  policy: AccessPolicy;
  signal: AbortSignal;
}

/** Somewhere that may hold a commit. */
export type Place =
  | { kind: 'clone'; folder: string }
  /** Named by the user: a URL or a path. */
  | { kind: 'repo'; location: string }
  /** Named by a stranger. */
  | { kind: 'remote'; url: string };

export interface Located {
  commit: string;
  /** As committed, with submodules as links. */
  tree: Tree;
  /** Whether anybody could have fetched it. */
  anonymous: boolean;
  clone: Clone | null;
  url: string | null;
}

/** Takes the commit from the first place that holds it. */
export async function locate(context: SourceContext, ref: string, places: Place[]): Promise<Located> {
  if (!/^[\w@][^\s:?*[\\\x00-\x1f]{0,254}$/.test(ref)) {
    throw usageError(
      `${JSON.stringify(ref.slice(0, 80))} cannot name a commit`,
      'Give a hash, a branch or a tag.',
    );
  }
  const misses: string[] = [];
  for (const place of places) {
    try {
      return await takeFrom(context, ref, place);
    } catch (error) {
      if (!(error instanceof TwinError) || hasErrorCode(error, 'usage', 'git-missing', 'disk-full'))
        throw error;
      misses.push(
        `${describe(place)}: ${messageOf(error)
          .split('\n')[0]
          ?.replace(/^fatal: /, '')}`,
      );
      // A name means something else in each repository; only a hash may be looked for elsewhere.
      if (place.kind === 'repo' && !isFullHash(ref)) break;
    }
  }
  const where = misses.length > 0 ? misses.join('; ') : 'the capsule names no remote';
  throw new TwinError('commit-not-found', `commit ${ref} was not found (${where})`, {
    hint: 'Run twin in a clone that holds it, name one with --repo, or ask the reporter to push it.',
  });
}

async function takeFrom(context: SourceContext, ref: string, place: Place): Promise<Located> {
  if (place.kind === 'remote') return fromPublicRemote(context, ref, httpsForm(place.url));
  if (place.kind === 'clone') return fromClone(context, ref, await findClone(place.folder));
  const { location } = place;
  const { cwd } = context.options;
  if (isRemoteUrl(location)) {
    return cwd === undefined
      ? fromPublicRemote(context, ref, httpsForm(location))
      : fromUsersRemote(context, ref, location);
  }
  if (cwd === undefined) throw usageError('repo must be a URL here, because host paths are off');
  const clone = await findClone(
    location.startsWith('file://') ? fileURLToPath(location) : resolve(cwd, location),
  );
  if (!clone) throw usageError(`--repo ${location} is neither a git repository nor a URL`);
  return fromClone(context, ref, clone);
}

async function fromClone({ store }: SourceContext, ref: string, clone: Clone | null): Promise<Located> {
  if (!clone) throw new GitError('not a git repository');
  const commit = await resolveIn(clone, ref);
  if (!commit) throw new GitError('no such commit');
  if (!isFullHash(commit)) throw new GitError('twin reads SHA-1 repositories only');
  await store.borrow(clone.objects);
  return { commit, tree: await treeOf(store, commit), anonymous: false, clone, url: null };
}

async function fromPublicRemote(context: SourceContext, ref: string, url: string): Promise<Located> {
  const { gitAuth } = context.options;
  try {
    return await fromRemote(context, ref, { url, as: 'anonymous', policy: context.policy });
  } catch (error) {
    if (!gitAuth || !(error instanceof TwinError) || !mayUseToken(gitAuth, url)) throw error;
    const policy = { ...context.policy, allowedHosts: [new URL(url).host] };
    return fromRemote(context, ref, { url, as: { token: gitAuth.token }, policy });
  }
}

/** A capsule's remote or a submodule can name any repository that the token may read. */
function mayUseToken({ repositories }: { repositories: string[] }, url: string): boolean {
  const bare = (remote: string): string =>
    httpsForm(remote)
      .replace(/(\.git)?\/?$/, '')
      .toLowerCase();
  return repositories.some((repository) => bare(repository) === bare(url));
}

async function fromUsersRemote(context: SourceContext, ref: string, url: string): Promise<Located> {
  try {
    return await fromPublicRemote(context, ref, httpsForm(url));
  } catch (error) {
    if (!(error instanceof TwinError)) throw error;
    return fromRemote(context, ref, { url, as: 'user', policy: context.policy });
  }
}

async function fromRemote({ store, signal }: SourceContext, ref: string, remote: Remote): Promise<Located> {
  const commit = await fetchCommit(store, remote, ref, signal);
  const tree = await treeOf(store, commit);
  return { commit, tree, anonymous: remote.as === 'anonymous', clone: null, url: remote.url };
}

export async function treeOf(store: ObjectStore, commit: string): Promise<Tree> {
  const id = treeIds.get(commit) ?? (await store.text(['rev-parse', '--verify', `${commit}^{tree}`]));
  treeIds.set(commit, id);
  return Tree.open(store, id);
}

function describe(place: Place): string {
  if (place.kind === 'clone') return `in ${place.folder}`;
  const location = place.kind === 'repo' ? place.location : place.url;
  return `at ${location.replace(/(?<=\/\/)[^/]*@/, '').slice(0, 200)}`;
}
