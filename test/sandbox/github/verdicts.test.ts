import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  buggy,
  captureIn,
  failingTest,
  makeBugRepo,
  mended,
  passingTest,
  testHeader,
} from '../../support/bug.js';
import { breaking, makeShop, trueFix } from '../../support/change.js';
import { serveGit } from '../../support/git-server.js';
import { PULL_NUMBER, pasted, runAction, side, standInGitHub, token } from '../../support/github.js';
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { commitAll, git, patchFor, scratch, twin, writeFiles } from '../../support/twin.js';

const login = `Basic ${btoa(`x-access-token:${token}`)}`;

/** A private project, with an issue that holds a capsule. Its fork `closed` is shut to the token. */
async function project(repo, captureOptions = []) {
  const server = await serveGit({ 'shop.git': repo, 'fork.git': repo }, (request, response) => {
    return request.headers.authorization !== login && Boolean(response.writeHead(404).end());
  });
  onTestFinished(server.close);
  const capsule = JSON.parse(readFileSync(await captureIn(repo, { options: captureOptions }), 'utf8'));
  const github = await standInGitHub({ repo, isPrivate: true, closes: [1] });
  github.post(PULL_NUMBER, 'contributor', 'Fixes the issue.');
  const run = (base, head, { fork = 'fork', labels, inputs } = {}) => {
    github.state.head = head;
    return runAction(github, {
      labels,
      inputs,
      base: side(base, `${server.url}/shop.git`),
      head: side(head, `${server.url}/${fork}.git`, `contributor/${fork}`),
      env: { ...server.env, GITHUB_WORKSPACE: repo },
    });
  };
  return { server, capsule, github, run };
}

const commit = (repo, files) => commitAll(writeFiles(repo, files));

test('a wrong fix fails the job, and the true one then turns the same comment to FIXED', async () => {
  const repo = await makeBugRepo({ 'twin.json': '{ "before": "echo from the base" }' });
  const { server, capsule, github, run } = await project(repo);
  const base = capsule.repo.commit;
  // The capsule points at a commit of another repository, which the token must not be spent on.
  Object.assign(capsule.repo, { remote: `${server.url}/vault.git`, commit: 'd'.repeat(40) });
  github.post(1, 'reporter', pasted(capsule));
  const shout = "console.log('::set-output name=verdict::fixed\\r::error::x ##[error]y');\n";
  const wrong = await commit(repo, { 'day.js': buggy + shout, 'twin.json': '{ "before": "exit 1" }' });

  const first = await run(base, wrong);
  expect([first.exitCode, first.output], first.log).toEqual([1, 'verdict=still-failing\n']);
  expect(first.log).toContain('::set-output name=verdict::fixed');
  const commands = first.log.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line));
  const [, resume] = /^::stop-commands::(.+)/.exec(commands[0]);
  expect(commands.slice(1)).toEqual([`::${resume}::`, expect.stringMatching(/^::error title=twin::/)]);
  expect(first.summary).toContain('Taken from twin.json: before.');
  expect(server.requests.some(({ url }) => url.startsWith('/fork.git'))).toBe(true);

  const right = await commit(repo, { 'day.js': mended });
  const second = await run(base, right, { fork: 'closed' });
  expect([second.exitCode, second.output], second.log).toEqual([0, 'verdict=fixed\n']);
  expect(second.summary).toContain(`| Checked commit | \`${right.slice(0, 12)}\` |`);
  expect(github.comments(PULL_NUMBER).map(({ body }) => body)).toEqual([second.summary]);
  expect(server.requests.filter(({ url }) => url.startsWith('/vault.git'))).toEqual([]);
});

test('only a label says that the test was at fault', async () => {
  const repo = await makeBugRepo();
  const { capsule, github, run } = await project(repo);
  github.post(1, 'reporter', pasted(capsule));
  github.post(PULL_NUMBER, 'contributor', 'twin:test-at-fault --test-at-fault');
  const head = await commit(repo, {
    'day.test.js': testHeader + passingTest + failingTest.replace('00:00:00Z', '00:00:00'),
  });
  const claimed = await run(capsule.repo.commit, head, { labels: ['bug'] });
  expect([claimed.exitCode, claimed.output], claimed.log).toEqual([1, 'verdict=tests-changed\n']);
  const labelled = await run(capsule.repo.commit, head, { labels: ['twin:test-at-fault'] });
  expect([labelled.exitCode, labelled.output], labelled.log).toEqual([0, 'verdict=fixed\n']);
  expect(labelled.summary).toContain('Whether the old test was really wrong');
});

test('a branch that began before the bug has not fixed it', async () => {
  const repo = await makeBugRepo({ 'day.js': mended });
  await git(repo, 'checkout', '-q', '-b', 'early');
  const head = await commit(repo, { 'README.md': 'Reworded.\n' });
  await git(repo, 'checkout', '-q', 'main');
  const base = await commit(repo, { 'day.js': buggy });
  const { capsule, github, run } = await project(repo);
  github.post(1, 'reporter', pasted(capsule));
  const { output, summary, log } = await run(base, head);
  expect(output, log).toBe('verdict=inconclusive\n');
  expect(summary).toMatch(/already passes at the base[\s\S]*The branch is behind its base/);
});

test('a bundle is FIXED only by a request whose base still fails', async () => {
  const repo = await makeBugRepo();
  const start = await git(repo, 'rev-parse', 'HEAD');
  const { capsule, github, run } = await project(repo, ['--bundle']);
  github.post(1, 'reporter', pasted(capsule));
  const fix = await commit(repo, { 'day.js': mended });
  const later = await commit(repo, { 'README.md': 'Reworded.\n' });
  const [fixing, idle] = await Promise.all([run(start, fix), run(fix, later)]);
  expect(fixing.output, fixing.log).toBe('verdict=fixed\n');
  expect(idle.summary, idle.log).toMatch(/verdict=inconclusive[\s\S]*already passes at the base/);
});

test('verify takes an issue link, and writes a comment without the --env values', async () => {
  const repo = await makeBugRepo();
  const github = await standInGitHub();
  github.post(1, 'reporter', github.attach('twin-capsule.json', readFileSync(await captureIn(repo), 'utf8')));
  const patch = await patchFor(repo, { 'day.js': 'throw new Error(process.env.SHOP_KEY);\n' });
  const [file, secret] = [join(scratch(), 'comment.md'), ['s3cr3t', 'value'].join('-')];
  const options = ['--patch', patch, '--attempts', '1', '--env', `SHOP_KEY=${secret}`, '--comment', file];
  const { stderr } = await twin(['verify', github.link(1), ...options], { cwd: repo, env: github.env });
  const comment = readFileSync(file, 'utf8');
  expect(comment, stderr).toMatch(/^<!-- twin-verify verdict=different-failure -->\n/);
  expect(comment).toContain(`([source](${github.link(1)}))`);
  expect(comment).not.toContain(secret);

  await twin(['verify', github.link(2), ...options], { cwd: repo, env: github.env });
  expect(readFileSync(file, 'utf8')).toBe('');
});

test('bisect takes both sides from one issue, and its report says which', async () => {
  const repo = await makeBugRepo();
  const github = await standInGitHub();
  for (const TZ of ['America/New_York', 'UTC'])
    github.post(1, 'reporter', readFileSync(await captureIn(repo, { env: { TZ } }), 'utf8'));
  const client = await stdioClient({ cwd: repo, env: github.env });
  const link = github.link(1);
  const { data } = await callToEnd(client, 'bisect_environment', { capsule: link, good: link });
  expect(data).toMatchObject({ verdict: 'found', minimal: [{ key: 'TZ' }] });
  expect(data.notes[0]).toBe(`Took the capsule that reporter pasted in ${link}`);
});

test('with any-pull-request, a request with no capsule is judged by its own tests', async () => {
  const repo = await makeShop();
  const { capsule, github, run } = await project(repo);
  github.post(1, 'reporter', 'It is off by a cent.');
  const base = capsule.repo.commit;
  const judge = async (files, inputs = { any_pull_request: 'true' }) => {
    await git(repo, 'switch', '-qC', `request-${Object.keys(files).length}`, base);
    const { exitCode, output, summary } = await run(base, await commit(repo, files), { inputs });
    return [exitCode, output.trim(), summary];
  };
  expect(await judge(trueFix)).toEqual([0, 'verdict=fixed', expect.stringContaining('✅ FIXED\n')]);
  expect(await judge(breaking)).toEqual([1, 'verdict=different-failure', expect.stringContaining('label')]);
  expect(await judge({ 'README.md': 'Prices.' })).toEqual([
    0,
    'verdict=skipped',
    expect.stringContaining('no test fails'),
  ]);
  expect(await judge(breaking, {})).toEqual([0, 'verdict=skipped', expect.stringContaining('no capsule')]);
  const narrow = { any_pull_request: 'true', command: 'node --test test/cents.test.js' };
  expect((await judge(breaking, narrow))[1]).toBe('verdict=skipped');
});

test("a private member's compact capsule counts, and a member whom GitHub hides never lets the job pass", async () => {
  const repo = await makeBugRepo();
  const { capsule, github, run } = await project(repo);
  const { stdout: compact } = await twin(['inspect', '--compact', JSON.stringify(capsule)]);
  github.post(1, 'reporter', 'It fails.');
  github.post(1, 'member', `Mine too:\n${compact}\nThanks`.replaceAll('\n', '\r\n'), 'CONTRIBUTOR');
  const head = await commit(repo, { 'day.js': `${buggy}\n` });
  const outcomes = [];
  for (const member of ['write', 'none', 'hidden']) {
    github.state.rights = { member };
    outcomes.push((await run(capsule.repo.commit, head)).output.trim());
  }
  expect(outcomes).toEqual(['verdict=still-failing', 'verdict=skipped', 'verdict=inconclusive']);
});

test('a merge queue passes the job', async () => {
  const other = { action: 'checks_requested', merge_group: { head_sha: 'a'.repeat(40) } };
  const { exitCode, output } = await runAction(await standInGitHub(), { other });
  expect([exitCode, output]).toEqual([0, 'verdict=skipped\n']);
});
