import { z } from 'zod';
import { shortLine } from '../report/text.js';
import { TwinError } from '../support/errors.js';
import { type Fetched, guardedFetch } from '../support/network/fetch.js';
import { twinVersion } from '../support/package.js';
import type { GitHub } from './server.js';

const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 32 * 2 ** 20;
const MAX_PAGES = 50;

const complaintSchema = z.object({ message: z.string() });
const graphqlSchema = z.object({ data: z.unknown().optional(), errors: z.array(complaintSchema).optional() });

interface Call {
  /** What is asked for, as errors name it. */
  subject: string;
  method?: 'POST' | 'PATCH';
  body?: unknown;
  signal?: AbortSignal;
}

/** Throws `github-not-found`, `github-rate-limit`, `github-denied` or `github-error`. */
export async function callApi<T>(github: GitHub, path: string, schema: z.ZodType<T>, call: Call): Promise<T> {
  return read(schema, jsonOf(await send(github, github.apiUrl + path, call)), call);
}

/** Every item of a list, over all its pages. */
export async function listAll<T>(github: GitHub, path: string, item: z.ZodType<T>, call: Call): Promise<T[]> {
  const items: T[] = [];
  // Pages are counted here, so that no URL from an answer is ever sent the token.
  for (let page = 1; page <= MAX_PAGES; page++) {
    const answer = await send(github, `${github.apiUrl}${path}?per_page=100&page=${page}`, call);
    items.push(...read(z.array(item), jsonOf(answer), call));
    if (!answer.headers.get('link')?.includes('rel="next"')) return items;
  }
  throw new TwinError('github-error', `${call.subject} has more than ${MAX_PAGES} pages of comments`, {
    hint: "Pass the capsule's own link or file.",
  });
}

export async function callGraphql<T>(
  github: GitHub,
  request: { query: string; variables?: Record<string, unknown> },
  schema: z.ZodType<T>,
  call: Call,
): Promise<T> {
  const answer = await send(github, github.graphqlUrl, { ...call, method: 'POST', body: request });
  const { data, errors: [complaint] = [] } = read(graphqlSchema, jsonOf(answer), call);
  // GraphQL reports its errors under status 200.
  if (complaint) throw refusal(github, answer, complaint.message, call);
  return read(schema, data, call);
}

async function send(github: GitHub, url: string, call: Call): Promise<Fetched> {
  const answer = await guardedFetch(url, {
    policy: { publicAddresses: false, registries: [url], allowedHosts: [] },
    maxBytes: MAX_ANSWER_BYTES,
    timeoutMs: TIMEOUT_MS,
    signal: call.signal,
    send: call.method && { method: call.method, body: JSON.stringify(call.body) },
    headers: {
      accept: 'application/vnd.github+json',
      'user-agent': `twin/${twinVersion}`,
      ...(call.method && { 'content-type': 'application/json' }),
      ...authorization(github.token),
    },
  });
  if (answer.ok) return answer;
  const said = complaintSchema.safeParse(jsonOf(answer)).data?.message;
  throw refusal(github, answer, said ?? `HTTP ${answer.status}`, call);
}

function authorization(token: string | undefined): Record<string, string> {
  if (token === undefined) return {};
  // fetch would refuse such a header with an error that quotes it.
  if (/^[!-~]+$/.test(token)) return { authorization: `Bearer ${token}` };
  throw new TwinError('github-denied', 'the GitHub token holds characters that no token has', {
    hint: 'Copy it again.',
  });
}

function refusal({ token }: GitHub, answer: Fetched, message: string, { subject }: Call): TwinError {
  const { status } = answer;
  const said = shortLine(message, 200);
  if (status === 429 || /rate limit/i.test(message) || (status === 403 && isSpent(answer))) {
    const more = token ? '' : ', or set GITHUB_TOKEN: without one, GitHub allows 60 requests an hour';
    return new TwinError('github-rate-limit', `GitHub's rate limit is reached, at ${subject}`, {
      hint: `Try again ${whenToRetry(answer)}${more}.`,
    });
  }
  if (status === 404 || status === 410) {
    const hint = token
      ? 'Check the link, and that the token may read that repository.'
      : 'If it is private, set GITHUB_TOKEN to a token that may read it, or download the capsule and pass its path.';
    return new TwinError('github-not-found', `${subject} does not exist, or is private`, { hint });
  }
  if (status === 401) {
    return new TwinError('github-denied', `GitHub wants a valid token for ${subject} (${said})`, {
      hint: token ? 'Renew GITHUB_TOKEN, or unset it for a public issue.' : 'Set GITHUB_TOKEN.',
    });
  }
  if (status === 403 || status === 200) {
    return new TwinError('github-denied', `GitHub refused ${subject} (${said})`, {
      hint: "Check the token's permissions.",
    });
  }
  return new TwinError('github-error', `GitHub failed on ${subject} (${said})`, { hint: 'Try again later.' });
}

function isSpent({ headers }: Fetched): boolean {
  return headers.get('x-ratelimit-remaining') === '0';
}

function whenToRetry(answer: Fetched): string {
  const seconds = Number(answer.headers.get('retry-after'));
  if (seconds > 0) return `in ${seconds} seconds`;
  const reset = new Date(Number(answer.headers.get('x-ratelimit-reset')) * 1000);
  return isSpent(answer) && reset.getTime() > 0 ? `after ${reset.toISOString()}` : 'in a minute';
}

function jsonOf({ body }: Fetched): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function read<T>(schema: z.ZodType<T>, json: unknown, { subject }: Call): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  throw new TwinError('github-error', `the answer for ${subject} is not one of GitHub's API`, {
    hint: 'Check GITHUB_API_URL, and any proxy on the way.',
  });
}
