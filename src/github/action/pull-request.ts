import { createReadStream } from 'node:fs';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { SETTINGS_FILE } from '../../lab/project-settings.js';
import { hasErrorCode, messageOf, TwinError, usageError } from '../../support/errors.js';
import { valueAt } from '../../support/shapes.js';
import { callApi, callGraphql } from '../api.js';
import { type GitHub, type Issue, issueName } from '../server.js';

const hash = z.string().regex(/^[0-9a-f]{40}$/);
const repositorySchema = z.object({ full_name: z.string(), clone_url: z.string() });
const eventSchema = z.object({
  pull_request: z.object({
    number: z.number(),
    labels: z.array(z.object({ name: z.string() })).default([]),
    base: z.object({ sha: hash, repo: repositorySchema }),
    /** `repo` is null once the fork is deleted. */
    head: z.object({ sha: hash, repo: repositorySchema.nullable() }),
  }),
});

const CLOSED_ISSUES = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 100) {
        totalCount
        nodes { number repository { nameWithOwner isPrivate } }
      }
    }
  }
}`;
const closedIssueSchema = z.object({
  number: z.number(),
  repository: z.object({ nameWithOwner: z.string(), isPrivate: z.boolean() }),
});
const closedIssuesSchema = z.object({ totalCount: z.number(), nodes: z.array(closedIssueSchema.nullable()) });

interface Side {
  commit: string;
  cloneUrl: string;
}

export interface PullRequest extends Issue {
  base: Side;
  head: Side;
  labels: string[];
}

/** The pull request that started the job. Null in a merge queue, whose requests were each checked before. */
export async function currentPullRequest(github: GitHub): Promise<PullRequest | null> {
  const event = await readEvent(process.env.GITHUB_EVENT_PATH);
  if (!event) return null;
  const { number, labels, base, head } = event;
  return {
    github,
    repository: base.repo.full_name,
    number,
    labels: labels.map(({ name }) => name),
    base: { commit: base.sha, cloneUrl: base.repo.clone_url },
    head: { commit: head.sha, cloneUrl: (head.repo ?? base.repo).clone_url },
  };
}

async function readEvent(
  path: string | undefined,
): Promise<z.infer<typeof eventSchema>['pull_request'] | null> {
  const unusable = (why: string): TwinError =>
    usageError(`the job's event cannot be used (${why})`, 'Check the file that GITHUB_EVENT_PATH names.');
  const event =
    path && (await json(createReadStream(path)).catch((error) => Promise.reject(unusable(messageOf(error)))));
  const { data, error } = eventSchema.safeParse(event);
  if (data) return data.pull_request;
  if (valueAt(event, 'merge_group')) return null;
  const fault = error.issues.find((issue) => issue.path.length > 1);
  if (fault) throw unusable(`${fault.path.join('.')}: ${fault.message}`);
  throw usageError('this job has no pull request', 'Run the action `on: pull_request`.');
}

/** Leaves out other private repositories, whose capsules this request's readers may have no right to see. */
export async function issuesClosedBy(request: PullRequest): Promise<Issue[]> {
  const { github } = request;
  const schema = z.object({
    repository: z.object({ pullRequest: z.object({ closingIssuesReferences: closedIssuesSchema }) }),
  });
  const call = { subject: `the issues that ${issueName(request)} closes` };
  const query = { query: CLOSED_ISSUES, variables: variablesOf(request) };
  const answer = await callGraphql(github, query, schema, call);
  const { totalCount, nodes } = answer.repository.pullRequest.closingIssuesReferences;
  const issues = nodes.filter((node) => node !== null);
  if (issues.length < totalCount) {
    throw new TwinError('github-denied', `twin could list ${issues.length} of ${call.subject}, not all`, {
      hint: 'Give the job `issues: read`, or name a capsule with the input capsule.',
    });
  }
  return issues
    .filter(({ repository }) => !repository.isPrivate || repository.nameWithOwner === request.repository)
    .map(({ number, repository }) => ({ github, repository: repository.nameWithOwner, number }));
}

/** Where the branch left its base. All that differs from there is the request's own work. */
export async function branchPoint(request: PullRequest): Promise<string> {
  const { github, repository, base, head } = request;
  const path = `/repos/${repository}/compare/${base.commit}...${head.commit}?per_page=1`;
  const schema = z.object({ merge_base_commit: z.object({ sha: hash }) });
  const subject = `the comparison of ${issueName(request)} with its base`;
  return (await callApi(github, path, schema, { subject })).merge_base_commit.sha;
}

/** The project's settings as its maintainers have them: a request may not choose how it is judged. */
export async function settingsAtBase({ github, repository, base }: PullRequest): Promise<string | null> {
  const path = `/repos/${repository}/contents/${SETTINGS_FILE}?ref=${base.commit}`;
  try {
    const file = await callApi(github, path, z.object({ content: z.string() }), { subject: SETTINGS_FILE });
    return Buffer.from(file.content, 'base64').toString();
  } catch (error) {
    if (hasErrorCode(error, 'github-not-found')) return null;
    throw error;
  }
}

export function variablesOf({ repository, number }: PullRequest): Record<string, unknown> {
  const [owner, name] = repository.split('/');
  return { owner, name, number };
}
