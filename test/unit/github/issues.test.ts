import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { capsuleRequest } from '../../../src/github/capsule-request.js';
import { leadsIn } from '../../../src/github/leads.js';
import { findCapsule } from '../../../src/github/open-capsule.js';
import { issueAt } from '../../../src/github/server.js';
import { explain } from '../../../src/support/errors.js';
import { sampleCapsule } from '../../support/capsule.js';
import { listen, pasted, standInGitHub, token } from '../../support/github.js';
import { call, httpClient, httpServer, stdioClient } from '../../support/mcp.js';
import { twin } from '../../support/twin.js';

const failing = (generator) => sampleCapsule({ generator });
const passing = (generator) =>
  sampleCapsule({ generator, command: { outcome: 'pass', exitCode: 0, failure: null } });

async function configured(settings) {
  const github = await standInGitHub(settings);
  for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
  const find = (options = {}, link = github.link(1)) => findCapsule(link, options);
  return { ...github, find, refusal: (options) => find(options).then(() => 'it was found', explain) };
}

afterEach(() => vi.unstubAllEnvs());

test('the newest failing capsule of the author or a collaborator is taken, from any page', async () => {
  const { post, attach, find, site } = await configured();
  const first = post(1, 'reporter', pasted(failing('first')));
  for (let count = 0; count < 205; count++) post(1, 'passer-by', 'Same here.');
  const taken = post(1, 'keeper', attach('twin-capsule.json', JSON.stringify(failing('newest'))), 'MEMBER');
  const good = post(1, 'reporter', pasted(passing('good')));
  const foreign = post(1, 'passer-by', attach('twin-capsule.json', JSON.stringify(failing('foreign'))));
  post(1, 'keeper', `> ${foreign.body}\n\nWho are you?`, 'OWNER');

  const { capsule, link, notes } = await find();
  expect([capsule.generator, link]).toEqual(['newest', taken.html_url]);
  expect(notes).toEqual([
    `Took the capsule that keeper linked in ${taken.html_url}`,
    `Not taken (a passing run): the capsule that reporter pasted in ${good.html_url}`,
    `Not taken (a failing run): the capsule that reporter pasted in ${first.html_url}`,
    `Not taken (from neither the issue's author nor a collaborator): the capsule that passer-by linked in ${foreign.html_url}`,
  ]);
  expect(site.requests).toHaveLength(2);
  expect((await find({ wanted: 'pass' })).capsule.generator).toBe('good');
  expect((await find({}, foreign.html_url)).capsule.generator).toBe('foreign');
});

test('with no capsule, the error holds a request that is ready to post', async () => {
  const { post, attach, refusal } = await configured();
  post(1, null, `It fails. ${attach('package.json', '{"name":"shop"}')}`);
  post(1, null, pasted(failing('another deleted account')));
  const text = await refusal();
  expect(text).toMatch(/^acme\/shop#1 has no failing capsule\.\nNot taken \(from neither/);
  expect(text).toMatch(
    /post this:\n\nCould you send a capsule[\s\S]*twin capture -- <command>[\s\S]*code block\.$/,
  );
});

test('the request says where to get twin, or asks the maintainer to', () => {
  const url = 'git+https://git.example.com/tools/twin.git';
  expect(capsuleRequest(url)).toMatch(/^To ask for one, post this:/);
  expect(capsuleRequest(url)).toContain(`\`npm install -g --allow-git=root ${url}\``);
  expect(capsuleRequest(undefined)).toMatch(/^To ask for one, fill in the URL/);
});

test('a private issue needs the token, which goes to the API alone', async () => {
  const { post, attach, find, refusal, site } = await configured({ isPrivate: true });
  post(1, 'reporter', attach('twin-capsule.json', '{}'));
  expect(await refusal()).toContain(
    'acme/shop#1 does not exist, or is private. If it is private, set GITHUB_TOKEN',
  );
  vi.stubEnv('GITHUB_TOKEN', 'expired');
  expect(await refusal()).toContain('Renew GITHUB_TOKEN');
  vi.stubEnv('GITHUB_TOKEN', `${token}\nmore`);
  expect(await refusal()).toBe('the GitHub token holds characters that no token has. Copy it again.');
  vi.stubEnv('GITHUB_TOKEN', token);
  expect(await refusal()).toMatch(/HTTP 404[\s\S]*attachments need a browser/);
  post(1, 'reporter', pasted(failing('pasted')));
  expect((await find()).capsule.generator).toBe('pasted');
  expect(new Set(site.requests.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
});

test("neither an issue's links nor a redirect reach a private address", async () => {
  const inner = await listen((_request, response) => response.end(JSON.stringify(failing('inner'))));
  const { post, attach, refusal, state, site } = await configured();
  post(1, 'reporter', `${inner.url}/capsule.json ${inner.url.replace('http', 'https')}/capsule.json`);
  post(1, 'reporter', `${site.url}/admin/capsule.json`);
  post(1, 'reporter', attach('twin-capsule.json', { location: inner.url }));
  expect(await refusal()).toContain('twin refused to connect');
  expect(site.requests).toHaveLength(1);
  state.intercept = (_request, response) => Boolean(response.writeHead(301, { location: inner.url }).end());
  expect(await refusal({ githubToken: token })).toContain('twin refused to connect');
  expect(inner.requests).toEqual([]);
});

test('an attachment that does not arrive is not passed over for an older capsule, as a broken paste is', async () => {
  const { post, attach, find, refusal } = await configured();
  post(1, 'reporter', pasted(failing('older')));
  post(1, 'reporter', pasted(failing('cut')).slice(0, 200));
  expect((await find()).notes[1]).toContain('Not taken (it is not valid JSON: it is cut short)');
  post(1, 'reporter', attach('twin-capsule.json', undefined));
  expect(await refusal()).toContain('twin could not read the newest capsule of acme/shop#1');
});

test('downloads are few, and other JSON files do not crowd the capsule out', async () => {
  const { post, attach, find, site } = await configured();
  post(1, 'reporter', attach('twin-capsule.json', JSON.stringify(failing('early'))));
  post(1, 'reporter', Array.from({ length: 40 }, (_, index) => attach(`${index}.json`, '{}')).join('\n'));
  expect((await find()).notes).toHaveLength(1);
  expect(site.requests.filter(({ url }) => url.startsWith('/objects'))).toHaveLength(10);
});

test.each([
  [
    403,
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1800000000' },
    'after 2027-01-15T08:00:00.000Z',
  ],
  [429, { 'retry-after': '90' }, 'in 90 seconds'],
])('a rate limit with status %i says when to try again', async (status, headers, when) => {
  const intercept = (_request, response) => Boolean(response.writeHead(status, headers).end('{}'));
  expect(await (await configured({ intercept })).refusal()).toContain(
    `Try again ${when}, or set GITHUB_TOKEN`,
  );
});

test("a link chooses its server, and one server's token never goes to another", () => {
  const own = { GITHUB_SERVER_URL: 'https://git.test', GITHUB_API_URL: 'https://git.test/api/v3/' };
  expect(issueAt('https://git.test/a/b/issues/7', 't', own).github).toMatchObject({
    graphqlUrl: 'https://git.test/api/graphql',
    token: 't',
  });
  expect(issueAt('https://github.com/a/b/pull/7/?x#issuecomment-12', 't', own)).toMatchObject({
    github: { apiUrl: 'https://api.github.com', token: undefined },
    ...{ repository: 'a/b', number: 7, commentId: 12 },
  });
  expect(issueAt('https://github.com.evil.test/a/b/issues/7', 't', {})).toBeNull();
  expect(issueAt('https://github.com/a/b/raw/main/issues/7', 't', {})).toBeNull();
});

test('a page of GitHub stands for the file behind it', () => {
  const body =
    'See https://github.com/a/b/blob/main/c.json, https://gist.github.com/a/0f3c. Not https://a.test/';
  expect(leadsIn(body).map(({ url }) => url.href)).toEqual([
    'https://github.com/a/b/raw/main/c.json',
    'https://gist.github.com/a/0f3c/raw',
  ]);
});

test('a pasted capsule is found whole, whatever it holds and however it is wrapped', () => {
  const pieces = fc.constantFrom(
    '{',
    '}',
    '"',
    '\\',
    '```',
    '\n> ',
    'https://a.test/capsule.json',
    '{"twin":1}',
  );
  const wraps = [
    ['', ''],
    ['{"a":\n```json\n', '\n```'],
    ['<details>\r\n`', '`</details>'],
    ['{"a":1} ', '}'],
  ];
  fc.assert(
    fc.property(fc.array(pieces), fc.constantFrom(...wraps), fc.nat(2), (parts, [before, after], indent) => {
      const json = JSON.stringify(failing(parts.join('')), null, indent).replaceAll('\n', '\r\n');
      expect(leadsIn(before + json + after)).toEqual([{ kind: 'pasted', text: json }]);
    }),
    { seed: 1 },
  );
});

test('the command line says on stderr which capsule it took', async () => {
  const { post, link, env } = await standInGitHub();
  post(1, 'reporter', pasted(failing('pasted')));
  const { stdout, stderr } = await twin(['inspect', link(1), '--json'], { env });
  expect(JSON.parse(stdout).generator).toBe('pasted');
  expect(stderr).toBe(`Took the capsule that reporter pasted in ${link(1)}`);
});

test("only a trusted MCP client spends the server's token", async () => {
  const github = await standInGitHub({ isPrivate: true });
  github.post(1, 'reporter', pasted(failing('pasted')));
  const env = { ...github.env, GITHUB_TOKEN: token };
  const [local, remote] = await Promise.all([stdioClient({ env }), httpServer({ env }).then(httpClient)]);
  const inspect = (client) => call(client, 'inspect_capsule', { capsule: github.link(1) });
  expect(await inspect(remote)).toMatchObject({ isError: true, text: expect.stringContaining('is private') });
  expect(github.api.requests.map(({ authorization }) => authorization)).toEqual([undefined]);
  const { data, text } = await inspect(local);
  expect(data.notes).toEqual([`Took the capsule that reporter pasted in ${github.link(1)}`]);
  expect(text).toContain(data.notes[0]);
});
