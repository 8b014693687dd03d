import { describe, expect, test } from 'vitest';
import {
  buggy,
  captureIn,
  failingTest,
  makeBugRepo,
  mended,
  passingTest,
  reportOf,
  testHeader,
  testOf,
} from '../../support/bug.js';
import { commitAll, git, makeRepo, patchFor, scratch, writeFiles } from '../../support/twin.js';

const verify = (capsule, cwd, ...options) =>
  reportOf(['verify', capsule, '--attempts', '1', ...options], { cwd });

/** The reporter added the failing test and did not commit it. The clone is the maintainer's. */
async function testInDiff() {
  const repo = await makeBugRepo({ 'day.test.js': testHeader + passingTest });
  writeFiles(repo, { 'day.test.js': testHeader + passingTest + failingTest });
  const capsule = await captureIn(repo);
  await git(repo, 'checkout', '-q', '.');
  return { repo, capsule };
}

test('--worktree takes uncommitted and new files, and --ref takes a commit from a fork', async () => {
  const repo = await makeBugRepo();
  const capsule = await captureIn(repo);
  const fork = scratch();
  await git(fork, 'clone', '-q', repo, '.');
  writeFiles(fork, { 'day.js': "module.exports = require('./lib/utc');\n", 'lib/utc.js': mended });
  expect((await verify(capsule, scratch(), '--worktree', fork)).outcome).toBe('fixed');
  expect(await git(fork, 'status', '--porcelain')).toBe(' M day.js\n?? lib/');

  const commit = await commitAll(fork);
  const report = await verify(capsule, repo, '--ref', commit, '--repo', fork);
  expect(report).toMatchObject({ outcome: 'fixed', commit });
  expect(report.notes.join('\n')).toContain('1 commit ahead');
  expect((await verify(capsule, fork, '--ref', 'HEAD~')).outcome).toBe('still-failing');
});

describe("when the failing test is in the reporter's diff", () => {
  test('a tree that only lacks the test is STILL FAILING, and a true fix is FIXED', async () => {
    const { repo, capsule } = await testInDiff();
    expect((await verify(capsule, repo, '--ref', 'HEAD')).outcome).toBe('still-failing');
    writeFiles(repo, { 'day.js': mended });
    expect((await verify(capsule, repo, '--worktree', '.')).outcome).toBe('fixed');
    writeFiles(repo, { 'day.test.js': testHeader + passingTest + failingTest });
    expect((await verify(capsule, repo, '--worktree', '.')).outcome).toBe('fixed');
  });

  test('and the diff no longer applies, the test must pass by name', async () => {
    const { repo, capsule } = await testInDiff();
    const reworded = testOf('noon', "assert.equal(dayOf('2024-05-11T12:00:00Z'), 11);");
    writeFiles(repo, { 'day.test.js': testHeader + reworded });
    expect((await verify(capsule, repo, '--worktree', '.')).outcome).toBe('tests-changed');
    writeFiles(repo, { 'day.js': mended, 'day.test.js': testHeader + failingTest + reworded });
    expect((await verify(capsule, repo, '--worktree', '.')).outcome).toBe('fixed');
  });

  test('replay --ref leaves the diff out and says so', async () => {
    const { repo, capsule } = await testInDiff();
    const report = await reportOf(['replay', capsule, '--ref', 'HEAD', '--attempts', '1'], { cwd: repo });
    expect(report).toMatchObject({ verdict: 'inconclusive', reason: { code: 'failing-test-dropped' } });
    expect(report.notes.join('\n')).toContain("the reporter's diff is left out");
  });
});

test('an assertion that the diff added to an old test cannot be dropped with the diff', async () => {
  const noon = "assert.equal(dayOf('2024-05-10T12:00:00Z'), 10);";
  const repo = await makeBugRepo({ 'day.test.js': testHeader + testOf('days', noon) });
  writeFiles(repo, {
    'day.test.js': testHeader + testOf('days', `${noon}\n  assert.equal(dayOf('2024-05-10'), 10);`),
  });
  const capsule = await captureIn(repo);
  writeFiles(repo, { 'day.test.js': testHeader + testOf('days', noon.replace('T12', 'T13')) });
  expect((await verify(capsule, repo, '--worktree', '.')).outcome).toBe('tests-changed');
});

test('a tree of another project is INCONCLUSIVE', async () => {
  const repo = await makeBugRepo();
  const other = await makeRepo({ 'other.test.js': "require('node:test')('midnight', () => {});\n" });
  expect((await verify(await captureIn(repo), repo, '--worktree', other)).reason.code).toBe('other-project');
});

test("--base judges a fix on a later commit, with the reporter's diff carried over", async () => {
  const { repo, capsule } = await testInDiff();
  writeFiles(repo, { 'day.js': "module.exports = require('./calendar');\n", 'calendar.js': buggy });
  const base = await commitAll(repo, 'Move the code');
  const fix = await patchFor(repo, { 'calendar.js': mended });
  const noFix = await patchFor(repo, { 'README.md': 'Fixed!\n' });
  expect((await verify(capsule, repo, '--patch', fix)).reason.code).toBe('patch-does-not-apply');
  expect(await verify(capsule, repo, '--patch', fix, '--base', base)).toMatchObject({
    outcome: 'fixed',
    commit: base,
  });
  expect((await verify(capsule, repo, '--patch', noFix, '--base', base)).outcome).toBe('still-failing');

  writeFiles(repo, { 'calendar.js': mended });
  await commitAll(repo, 'Use UTC');
  expect((await verify(capsule, repo, '--ref', 'main', '--base', base)).outcome).toBe('fixed');
  expect((await verify(capsule, repo, '--patch', noFix, '--base', 'main')).reason.code).toBe('already-fixed');
});
