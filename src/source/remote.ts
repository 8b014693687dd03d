import { chmod, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from '../support/cached-folder.js';
import { keyOf } from '../support/hash.js';
import { caBundle } from '../support/network/ca-bundle.js';
import type { AccessPolicy } from '../support/network/policy.js';
import { withFetchProxy } from './fetch-proxy.js';
import { GitError, runGit, userGitEnv } from './git.js';
import { ObjectStore } from './object-store.js';

const FETCH_TIMEOUT_MS = 15 * 60_000;

export interface Remote {
  url: string;
  /** `user` takes the user's own git settings and credentials, and is only for a URL that they typed. */
  as: 'anonymous' | 'user' | { token: string };
  policy: AccessPolicy;
}

export function isFullHash(ref: string): boolean {
  return /^[0-9a-f]{40}$/.test(ref);
}

/** Fetches one commit, once, and lends its objects to the store. */
export async function fetchCommit(
  store: ObjectStore,
  remote: Remote,
  ref: string,
  signal: AbortSignal,
): Promise<string> {
  const commit = isFullHash(ref) ? ref : await resolveName(store, remote, ref, signal);
  const anonymous = remote.as === 'anonymous';
  // Kept apart by URL and by access, so that no capsule can name its way to a private commit.
  const { path } = await cachedFolder(`source-${keyOf(remote.url, anonymous, commit)}`, async (folder) => {
    const fetched = await ObjectStore.create(folder, signal);
    const options = ['--quiet', '--depth=1', '--keep', '--no-tags', '--no-recurse-submodules'];
    await talkTo(fetched, remote, ['fetch', ...options, '--', remote.url, commit], signal);
  });
  if (!anonymous) await chmod(path, 0o700);
  await store.borrow(join(path, 'objects'));
  return commit;
}

async function resolveName(
  store: ObjectStore,
  remote: Remote,
  name: string,
  signal: AbortSignal,
): Promise<string> {
  const listing = await talkTo(store, remote, ['ls-remote', '--', remote.url, name, `${name}^{}`], signal);
  const refs = new Map(listing.split('\n').map((line) => [line.slice(41), line.slice(0, 40)]));
  const spellings = [name, `refs/${name}`, `refs/tags/${name}`, `refs/heads/${name}`];
  const commit = spellings.map((ref) => refs.get(`${ref}^{}`) ?? refs.get(ref)).find(Boolean);
  if (!commit) throw new GitError('it has no such branch or tag, and a commit needs its full hash');
  return commit;
}

async function talkTo(
  store: ObjectStore,
  remote: Remote,
  args: string[],
  signal: AbortSignal,
): Promise<string> {
  const settings = {
    'http.lowSpeedLimit': '1000',
    'http.lowSpeedTime': '60',
    'core.hooksPath': '/dev/null',
    'maintenance.auto': 'false',
  };
  if (remote.as === 'user') {
    const env = { ...userGitEnv(), GIT_DIR: store.folder, GIT_ALLOW_PROTOCOL: 'https:http:ssh:git' };
    const flags = Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
    return (await runGit([...flags, ...args], { env, timeoutMs: FETCH_TIMEOUT_MS }, signal)).toString();
  }
  const login = remote.as === 'anonymous' ? {} : tokenSettings(remote.url, remote.as.token);
  const authorities = store.scratchPath();
  await writeFile(authorities, caBundle());
  try {
    return await withFetchProxy(remote.policy, (proxy) => {
      const config = configEnv({ ...settings, ...login, 'http.proxy': proxy, 'http.sslCAInfo': authorities });
      return store.text(args, {
        env: { ...config, GIT_ALLOW_PROTOCOL: 'https' },
        timeoutMs: FETCH_TIMEOUT_MS,
      });
    });
  } finally {
    await rm(authorities, { force: true });
  }
}

function tokenSettings(url: string, token: string): Record<string, string> {
  const login = Buffer.from(`x-access-token:${token}`).toString('base64');
  return {
    [`http.${new URL(url).origin}/.extraHeader`]: `Authorization: Basic ${login}`,
    // git would send the header on to wherever a redirect points.
    'http.followRedirects': 'false',
  };
}

/** Settings as variables, which unlike arguments are hidden from other users. */
function configEnv(settings: Record<string, string>): Record<string, string> {
  const entries = Object.entries(settings);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(entries.length)],
    ...entries.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  ]);
}
