// Whose word counts on an issue.
import { z } from 'zod';
import { hasErrorCode, TwinError } from '../support/errors.js';
import { callApi } from './api.js';
import type { Post } from './posts.js';
import type { Issue } from './server.js';

const COLLABORATORS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const MAX_LOOKUPS = 10;
const permissionSchema = z.object({ permission: z.string(), role_name: z.string().nullish() });

/** `unknown`: GitHub would not say. */
export type Standing = 'trusted' | 'stranger' | 'unknown';

/**
 * The standing of each post's author. To a job's token, a private member of an organisation looks like a
 * stranger, so their rights to the repository decide.
 */
export function standingsOn(
  issue: Issue,
  description: Post,
  signal?: AbortSignal,
): (post: Post) => Promise<Standing> {
  const asked = new Map<string, Promise<Standing>>();
  return async (post) => {
    if (post === description || COLLABORATORS.includes(post.author_association ?? '')) return 'trusted';
    const login = post.user?.login;
    // All deleted accounts go by one name.
    if (login === undefined || login === 'ghost') return 'stranger';
    if (login === description.user?.login) return 'trusted';
    if (issue.github.token === undefined) return 'stranger';
    if (!asked.has(login) && asked.size < MAX_LOOKUPS) asked.set(login, byRights(issue, login, signal));
    return asked.get(login) ?? 'unknown';
  };
}

async function byRights(
  { github, repository }: Issue,
  login: string,
  signal?: AbortSignal,
): Promise<Standing> {
  const call = { subject: `the rights of ${login}`, signal };
  const path = `/repos/${repository}/collaborators/${encodeURIComponent(login)}/permission`;
  try {
    const { permission, role_name: role } = await callApi(github, path, permissionSchema, call);
    if (permission === 'admin' || permission === 'write' || role === 'triage') return 'trusted';
    if (permission !== 'read') return 'stranger';
    // Everyone may read a public repository.
    const found = await callApi(github, `/repos/${repository}`, z.object({ private: z.boolean() }), call);
    return found.private ? 'trusted' : 'stranger';
  } catch (error) {
    if (!(error instanceof TwinError)) throw error;
    return hasErrorCode(error, 'github-not-found') ? 'stranger' : 'unknown';
  }
}
