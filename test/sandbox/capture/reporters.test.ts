import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { buggy, captureIn, failingTest, makeBugRepo, reportOf, testHeader } from '../../support/bug.js';
import { capsuleOfRecorded, facts } from '../../support/recorded.js';
import { commitAll, git, scratch, writeFiles } from '../../support/twin.js';

const replay = (capsule, ...options) =>
  reportOf(['replay', capsule, '--attempts', '1', ...options], { cwd: scratch() });

test('a failure that Windows printed reproduces on Linux, and its fix is verified', async () => {
  const capsule = await capsuleOfRecorded(facts.failures.nodeRequire, {
    files: { 'backend/scripts/setup-https.js': "require('./config/ssl');\n", 'backend/config/ssl.js': '' },
    here: ['node', 'backend/scripts/setup-https.js'],
    argv: [...facts.commands.node.argv, 'C:\\Users\\user\\KnowledgeBook\\backend\\scripts\\setup-https.js'],
  });
  const input = [
    '--- a/backend/scripts/setup-https.js',
    '+++ b/backend/scripts/setup-https.js',
    '@@ -1 +1 @@',
    "-require('./config/ssl');",
    "+require('../config/ssl');\n",
  ].join('\n');
  const args = ['verify', capsule, '--patch', '-', '--attempts', '1'];
  const report = await reportOf(args, { cwd: scratch(), input });
  expect(report).toMatchObject({
    outcome: 'fixed',
    notes: expect.arrayContaining([expect.stringContaining('ran Windows')]),
  });
});

test('a failure that macOS printed reproduces on Linux', async () => {
  const capsule = await capsuleOfRecorded(facts.failures.nodeMain, {
    files: { 'server.js': '' },
    here: ['node', 'client'],
    argv: ['/opt/homebrew/bin/node', '/Users/user/Desktop/CS241/lab 5/client'],
  });
  expect((await replay(capsule)).verdict).toBe('reproduced');
});

test('a Windows capsule with a CRLF checkout and no TZ replays on Linux', async () => {
  const repo = await makeBugRepo();
  const path = await captureIn(repo, { argv: ['node', '--test', 'day.test.js'] });
  const capsule = JSON.parse(readFileSync(path, 'utf8'));
  const { root } = capsule.command;
  Object.assign(capsule.os, { platform: 'win32', libc: null, caseInsensitive: true });
  capsule.command.argv = [
    'cmd.exe',
    '/c',
    `"C:\\Program Files\\nodejs\\node.exe" --test ${root.replaceAll('/', '\\')}\\day.test.js`,
  ];
  capsule.env.TZ = { state: 'absent' };
  capsule.repo.crlf = true;
  writeFileSync(path, JSON.stringify(capsule));
  expect((await replay(path, '--repo', repo)).verdict).toBe('reproduced');
});

test("a capsule from a CI job's shallow checkout of a pull request's merge replays", async () => {
  const upstream = await makeBugRepo({ 'day.test.js': testHeader });
  await git(upstream, 'checkout', '-q', '-b', 'feature');
  await commitAll(writeFiles(upstream, { 'day.test.js': testHeader + failingTest }));
  await git(upstream, 'checkout', '-q', '--detach', 'main');
  await git(upstream, 'merge', '-q', '--no-ff', '-m', 'Merge', 'feature');
  await git(upstream, 'update-ref', 'refs/pull/1/merge', 'HEAD');
  await git(upstream, 'checkout', '-q', 'main');
  const job = scratch();
  await git(job, 'init', '-q');
  await git(job, 'fetch', '-q', '--depth=1', pathToFileURL(upstream).href, 'refs/pull/1/merge');
  await git(job, 'checkout', '-q', 'FETCH_HEAD');
  const capsule = await captureIn(job, { env: { CI: 'true' } });
  expect((await replay(capsule, '--repo', upstream)).verdict).toBe('reproduced');
});

test('a bundle replays with no git and no remote', async () => {
  const folder = writeFiles(scratch(), { 'day.js': buggy, 'day.test.js': testHeader + failingTest });
  expect((await replay(await captureIn(folder, { options: ['--bundle'] }))).verdict).toBe('reproduced');
});
