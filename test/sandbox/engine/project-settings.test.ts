import { expect, test } from 'vitest';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { git, patchFor, scratch, twin, writeFiles } from '../../support/twin.js';

const strict = JSON.stringify({ also: 'test ! -e stray.txt' });
const sloppyFix = { 'day.js': mended, 'stray.txt': 'left behind\n' };
const verify = (capsule, cwd, ...options) =>
  reportOf(['verify', capsule, '--attempts', '1', ...options], { cwd });

test("the current clone's twin.json counts, and no fix can take it back", async () => {
  const repo = await makeBugRepo({ 'twin.json': `\ufeff${strict}\r\n` });
  const capsule = await captureIn(repo);
  const patch = await patchFor(repo, { ...sloppyFix, 'twin.json': '{}' });
  expect((await verify(capsule, repo, '--patch', patch)).outcome).toBe('different-failure');
  expect((await verify(capsule, repo, '--patch', patch, '--also', '')).outcome).toBe('fixed');

  writeFiles(repo, { ...sloppyFix, 'twin.json': '{}' });
  const report = await verify(capsule, repo, '--worktree', '.');
  expect(report.outcome).toBe('different-failure');
  expect(report.notes.join('\n')).toContain('The fix changes twin.json');
});

test("a twin.json in the capsule's commit or in the fix is never read", async () => {
  const repo = await makeBugRepo({ 'twin.json': JSON.stringify({ setup: 'exit 1' }) });
  const capsule = await captureIn(repo);
  const fork = scratch();
  await git(fork, 'clone', '-q', repo, '.');
  writeFiles(fork, { 'day.js': mended });
  expect((await verify(capsule, scratch(), '--worktree', fork)).outcome).toBe('fixed');
});

test.each([
  ['{"setpu": "x"}', 'setpu'],
  ['{"setup": ', 'JSON'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'UTF-16'],
])('a twin.json that cannot be used is named (%#)', async (content, cause) => {
  const repo = await makeBugRepo();
  const capsule = await captureIn(repo);
  const { exitCode, stderr } = await twin(['replay', capsule], {
    cwd: writeFiles(repo, { 'twin.json': content }),
  });
  expect(stderr).toMatch(new RegExp(`twin.json cannot be used: .*${cause}`));
  expect(exitCode).toBe(1);
});
