import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { buggy, captureIn, failingTest, makeBugRepo, reportOf, testHeader } from '../../support/bug.js';
import { commitAll, git, scratch, writeFiles } from '../../support/twin.js';

const replay = (capsule, ...options) =>
  reportOf(['replay', capsule, '--attempts', '1', ...options], { cwd: scratch() });

test('a capsule from Windows replays on Linux', async () => {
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
