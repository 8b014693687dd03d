import { z } from 'zod';
import { isVerdictComment } from '../../report/verdict-comment.js';
import { callGraphql } from '../api.js';
import { commentsOn, writeComment } from '../posts.js';
import { type PullRequest, variablesOf } from './pull-request.js';
import { log } from './runner.js';

// The REST API does not tell a job's token whose it is.
const STANDING = `query($owner: String!, $name: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { headRefOid } }
}`;
const standingSchema = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({ pullRequest: z.object({ headRefOid: z.string() }) }),
});

/** Keeps one comment up to date. With nothing to say, it only replaces an earlier verdict. */
export async function publishComment(request: PullRequest, markdown: string, isNews: boolean): Promise<void> {
  const query = { query: STANDING, variables: variablesOf(request) };
  const call = { subject: "the token's account" };
  const { viewer, repository } = await callGraphql(request.github, query, standingSchema, call);
  if (repository.pullRequest.headRefOid !== request.head.commit)
    return log('The request has a newer commit, so the comment is left to its run.');
  const earlier = (await commentsOn(request)).findLast(
    ({ user, body }) => user?.login === viewer.login && isVerdictComment(body ?? ''),
  );
  if (earlier || isNews) log(`Commented: ${(await writeComment(request, markdown, earlier)).html_url}`);
}
