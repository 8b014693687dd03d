import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bot, PULL_NUMBER, runAction, side, standInGitHub, token } from '../../support/github.js';
import { scratch, writeFiles } from '../../support/twin.js';

const head = 'b'.repeat(40);
const earlierVerdict = '<!-- twin-verify verdict=fixed -->\nFIXED';

async function request(settings) {
  const github = await standInGitHub({ head, ...settings });
  github.post(PULL_NUMBER, 'contributor', 'A fix.');
  const cloneUrl = `${github.site.url}/acme/shop.git`;
  const sides = { base: side('a'.repeat(40), cloneUrl), head: side(head, cloneUrl) };
  const bodies = () => github.comments(PULL_NUMBER).map(({ body }) => body);
  return { ...github, bodies, run: (inputs) => runAction(github, { ...sides, inputs }) };
}

test('with no capsule the job passes as skipped, and only replaces a verdict of its own', async () => {
  const elsewhere = { number: 3, repository: { nameWithOwner: 'acme/vault', isPrivate: true } };
  const { post, run, bodies, api } = await request({ closes: [1, elsewhere] });
  post(1, 'reporter', 'It fails.');
  post(PULL_NUMBER, 'contributor', earlierVerdict);
  const { exitCode, output, summary } = await run();
  expect([exitCode, output, bodies()]).toEqual([0, 'verdict=skipped\n', [earlierVerdict]]);
  expect(summary).toContain('Could you send a capsule');
  expect(api.requests.filter(({ url }) => url.includes('vault'))).toEqual([]);

  post(PULL_NUMBER, bot, earlierVerdict);
  post(PULL_NUMBER, bot, 'Coverage is up.');
  await run();
  expect(bodies()).toEqual([earlierVerdict, summary, 'Coverage is up.']);
});

test('a capsule that cannot be read fails the job, and a read-only token leaves the summary', async () => {
  const { post, attach, run, bodies } = await request({ closes: [1], isPrivate: true, canWrite: false });
  post(1, 'reporter', attach('twin-capsule.json', '{}'));
  const { exitCode, output, summary, log } = await run();
  expect([exitCode, output, bodies()]).toEqual([1, 'verdict=inconclusive\n', []]);
  expect(summary).toContain('attachments need a browser');
  expect(log).toContain('The verdict is in the job summary alone');
});

test('issues that the token cannot list are not taken for none', async () => {
  const { run, bodies } = await request({ closes: [null] });
  const { output, summary } = await run({ comment: 'false' });
  expect([output, bodies()]).toEqual(['verdict=inconclusive\n', []]);
  expect(summary).toContain('issues: read');
});

test('a run on an older commit leaves the comment alone, and never shows the token', async () => {
  const { run, bodies } = await request({ head: 'c'.repeat(40) });
  const { output, summary, log } = await run({ capsule: `${token}.json` });
  expect([output, bodies()]).toEqual(['verdict=inconclusive\n', []]);
  expect(summary).toContain('***.json');
  expect(log).not.toContain(token);
});

test.each([
  ['with a byte-order mark', (text) => `\ufeff${text}\r\n`, 'verdict=skipped'],
  ['cut short', (text) => text.slice(0, 20), "the job's event cannot be used"],
  ['with a short hash', (text) => text.replace(head, 'bbb'), 'pull_request.head.sha'],
  ['of a push', () => '{"ref":"main"}', 'this job has no pull request'],
])('an event %s is read, or its fault named', async (_name, saved, expected) => {
  const github = await standInGitHub();
  const sides = { base: side('a'.repeat(40), github.site.url), head: side(head, github.site.url) };
  const event = saved(JSON.stringify({ pull_request: { number: PULL_NUMBER, ...sides } }));
  const env = { GITHUB_EVENT_PATH: join(writeFiles(scratch(), { event }), 'event') };
  expect((await runAction(github, { ...sides, env, inputs: { comment: 'false' } })).summary).toContain(
    expected,
  );
});

test('a wrong input is named', async () => {
  const { exitCode, summary } = await (await request()).run({ attempts: '3; true' });
  expect([exitCode, summary]).toEqual([
    1,
    expect.stringContaining('the input attempts takes a whole number'),
  ]);
});
