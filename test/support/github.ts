import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { execaNode } from 'execa';
import { onTestFinished } from 'vitest';
import { checkout, git, scratch, twinEnv, writeFiles } from './twin.js';

export const token = ['ghs', 'standIn0123456789abcdefghijklmnopqrs'].join('_');
export const bot = 'github-actions[bot]';

export const pasted = (capsule) => `Here:\r\n\`\`\`json\r\n${JSON.stringify(capsule, null, 2)}\r\n\`\`\``;

/** A server on loopback that records its requests, closed when the test ends. */
export async function listen(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ method: request.method, url: request.url, authorization: request.headers.authorization });
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/**
 * A stand-in for GitHub with one repository, acme/shop: its site at one origin and its API at another.
 * `state.repo` is the clone that answers for commits and files. `state.intercept` answers by returning true.
 */
export async function standInGitHub(settings = {}) {
  const state = { isPrivate: false, canWrite: true, closes: [], rights: {}, ...settings };
  const issues = new Map();
  const files = [];
  let lastId = 1000;
  const site = await listen((request, response) => {
    const [, place, index] = /^\/(user-attachments\/files|objects)\/(\d+)/.exec(request.url) ?? [];
    const file = state.isPrivate ? undefined : files[index];
    if (file === undefined) response.writeHead(404).end();
    else if (place === 'objects') response.end(file);
    else response.writeHead(302, { location: file.location ?? `/objects/${index}?signature=x` }).end();
  });
  const link = (number) => `${site.url}/acme/shop/issues/${number}`;

  /** The first post under a number opens that issue. */
  function post(number, login, body, association = 'NONE') {
    const posts = issues.get(number) ?? [];
    const id = ++lastId;
    const html_url = posts.length === 0 ? link(number) : `${link(number)}#issuecomment-${id}`;
    const entry = { id, html_url, body, user: login && { login }, author_association: association };
    issues.set(number, [...posts, entry]);
    return entry;
  }

  async function route(request) {
    const { pathname, searchParams } = new URL(request.url, api.url);
    const { authorization, 'user-agent': agent } = request.headers;
    if (!agent) return [403, { message: 'Request forbidden by administrative rules.' }];
    if (authorization ? authorization !== `Bearer ${token}` : request.method !== 'GET')
      return [401, { message: 'Bad credentials' }];
    if (pathname === '/graphql') return [200, { data: answerQuery(await json(request)) }];
    if (pathname === '/repos/acme/shop') return [200, { private: state.isPrivate }];
    const [, path = ''] = /^\/repos\/acme\/shop\/(.*)/.exec(pathname) ?? [];
    if (state.isPrivate && !authorization) return undefined;
    const [kind, name, part] = path.split('/');
    if (request.method !== 'GET') return write(request.method, name, part, await json(request));
    if (kind === 'collaborators') {
      const permission = state.rights[name] ?? (state.isPrivate ? 'none' : 'read');
      return permission === 'hidden' ? [403, { message: 'Must have push access' }] : [200, { permission }];
    }
    if (kind === 'compare')
      return [200, { merge_base_commit: { sha: await git(state.repo, 'merge-base', ...name.split('...')) } }];
    if (kind === 'contents') {
      const text = await git(state.repo, 'show', `${searchParams.get('ref')}:${name}`).catch(() => null);
      return text && [200, { encoding: 'base64', content: Buffer.from(text).toString('base64') }];
    }
    const [description, ...comments] = issues.get(Number(name)) ?? [];
    return description && (part ? pageOf(comments, pathname, searchParams) : [200, description]);
  }

  function pageOf(items, pathname, query) {
    const size = Math.min(100, Number(query.get('per_page') ?? 30));
    const page = Number(query.get('page') ?? 1);
    const next = `<${api.url}${pathname}?per_page=${size}&page=${page + 1}>; rel="next"`;
    return [
      200,
      items.slice((page - 1) * size, page * size),
      page * size < items.length ? { link: next } : {},
    ];
  }

  function write(method, name, part, { body }) {
    if (!state.canWrite) return [403, { message: 'Resource not accessible by integration' }];
    if (body.length > 65_536) return [422, { message: 'Body is too long (maximum is 65536 characters)' }];
    if (method === 'POST') return [201, post(Number(name), bot, body)];
    const comment = [...issues.values()].flat().find(({ id }) => id === Number(part));
    return [200, Object.assign(comment, { body })];
  }

  function answerQuery({ query }) {
    if (query.includes('viewer'))
      return { viewer: { login: bot }, repository: { pullRequest: { headRefOid: state.head } } };
    const repository = { nameWithOwner: 'acme/shop', isPrivate: state.isPrivate };
    const nodes = state.closes.map((node) =>
      typeof node === 'number' ? { number: node, repository } : node,
    );
    return { repository: { pullRequest: { closingIssuesReferences: { totalCount: nodes.length, nodes } } } };
  }

  const api = await listen(async (request, response) => {
    if (state.intercept?.(request, response)) return;
    const [status, body, headers] = (await route(request)) || [404, { message: 'Not Found' }];
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  return {
    ...{ state, site, api, link, post },
    comments: (number) => issues.get(number).slice(1),
    /** The Markdown for an attached file. `{ location }` in place of its text redirects there. */
    attach: (name, file) => `[${name}](${site.url}/user-attachments/files/${files.push(file) - 1}/${name})`,
    env: {
      GITHUB_API_URL: api.url,
      GITHUB_GRAPHQL_URL: `${api.url}/graphql`,
      GITHUB_SERVER_URL: site.url,
      GITHUB_TOKEN: '',
    },
  };
}

export const PULL_NUMBER = 99;

/** A side of a pull request, as its event gives it. */
export const side = (sha, clone_url, full_name = 'acme/shop') => ({ sha, repo: { full_name, clone_url } });

/** Runs the action's program as a runner would, on a pull request. */
export async function runAction(github, { base, head, labels = [], inputs = {}, env = {}, other }) {
  const event = JSON.stringify(
    other ?? {
      pull_request: { number: PULL_NUMBER, base, head, labels: labels.map((name) => ({ name })) },
    },
  );
  const folder = writeFiles(scratch(), { event, output: '', summary: '' });
  const variables = Object.entries({ github_token: token, attempts: '1', ...inputs });
  const { exitCode, all } = await execaNode(join(checkout, 'dist/action.js'), {
    cwd: folder,
    reject: false,
    all: true,
    nodeOptions: [],
    env: {
      ...twinEnv,
      ...github.env,
      ...Object.fromEntries(variables.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
      GITHUB_WORKSPACE: folder,
      GITHUB_EVENT_PATH: join(folder, 'event'),
      GITHUB_OUTPUT: join(folder, 'output'),
      GITHUB_STEP_SUMMARY: join(folder, 'summary'),
      ...env,
    },
  });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  return { exitCode, log: all, output: read('output'), summary: read('summary') };
}
