import { z } from 'zod';
import { callApi, listAll } from './api.js';
import { type Issue, issueName } from './server.js';

const postSchema = z.object({
  id: z.number(),
  html_url: z.string(),
  body: z.string().nullish(),
  /** Null once the account is deleted. */
  user: z.object({ login: z.string() }).nullable(),
  author_association: z.string().optional(),
});

/** An issue's description, or one of its comments. */
export type Post = z.infer<typeof postSchema>;

export function descriptionOf(issue: Issue, signal?: AbortSignal): Promise<Post> {
  return callApi(issue.github, pathOf(issue), postSchema, { subject: issueName(issue), signal });
}

/** Oldest first. */
export function commentsOn(issue: Issue, signal?: AbortSignal): Promise<Post[]> {
  const call = { subject: issueName(issue), signal };
  return listAll(issue.github, `${pathOf(issue)}/comments`, postSchema, call);
}

/** Adds a comment, or rewrites `earlier`. */
export function writeComment(issue: Issue, body: string, earlier?: Post): Promise<Post> {
  const path = earlier
    ? `/repos/${issue.repository}/issues/comments/${earlier.id}`
    : `${pathOf(issue)}/comments`;
  return callApi(issue.github, path, postSchema, {
    subject: `a comment on ${issueName(issue)}`,
    method: earlier ? 'PATCH' : 'POST',
    body: { body },
  });
}

function pathOf({ repository, number }: Issue): string {
  return `/repos/${repository}/issues/${number}`;
}
