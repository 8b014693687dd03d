import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeShop, newTest, price, testFile } from '../../support/change.js';
import { expectReport } from '../../support/flaky.js';
import { commitAll, git, twin, writeFiles } from '../../support/twin.js';

const [good, bad] = [{ 'price.js': price('round') }, { 'price.js': price('floor') }];
const capture = (repo) => captureIn(repo, { env: { TZ: 'UTC' } });

/** A commit for each entry, after one that passes. */
async function history(edits) {
  const repo = await makeShop(good);
  const commits = [await git(repo, 'rev-parse', 'HEAD')];
  for (const [at, files] of edits.entries())
    commits.push(await commitAll(writeFiles(repo, { 'notes.txt': `${at}`, ...files }), `Change ${at + 1}`));
  return { repo, commits };
}

test('names one bad commit among 100 in at most 10 trials, though only the reporter has the test', async () => {
  const { repo, commits } = await history(Array.from({ length: 100 }, (_, at) => (at === 36 ? bad : {})));
  const capsule = await capture(writeFiles(repo, newTest));
  const report = await reportOf(['bisect', capsule, '--since', commits[0]], { cwd: repo });
  const cause = { category: 'source', key: 'commit', lastGood: commits[36], firstBad: commits[37] };
  expectReport(report, { verdict: 'found', exitCode: 0, minimal: [cause] });
  expect(report.summary).toContain('(Change 37)');
  expect(report.trials.length).toBeLessThanOrEqual(10);

  const replay = (ref) => reportOf(['replay', capsule, '--ref', ref, '--attempts', '1'], { cwd: repo });
  expectReport(await replay(commits[37]), {
    verdict: 'inconclusive',
    reason: { code: 'failing-test-dropped' },
  });
  expectReport(await replay(commits[36]), { verdict: 'not-reproduced' });
  const late = await reportOf(['bisect', capsule, '--since', commits[50]], { cwd: repo });
  expectReport(late, { verdict: 'baseline-fails', minimal: [] });
  expect((await twin(['bisect', capsule, '--since', 'v9'], { cwd: repo })).exitCode).toBe(2);
});

test('skips commits that do not load, and says so when one of them may be the first', async () => {
  const broken = { 'price.js': 'exports.cents = (' };
  const other = { 'test/other.test.js': testFile(['other', 'assert.fail()']) };
  const far = await history([other, broken, {}, good, {}, bad, { 'test/other.test.js': '' }, newTest]);
  const search = async ({ repo, commits }) =>
    reportOf(['bisect', await capture(repo), '--since', commits[0]], { cwd: repo });
  const found = expectReport(await search(far), { minimal: [{ firstBad: far.commits[6] }] });
  expect(found.minimal[0].skipped).toBeUndefined();
  const near = await history([{}, broken, bad, newTest]);
  const [, lastGood, skipped, firstBad] = near.commits;
  const report = expectReport(await search(near), { minimal: [{ lastGood, firstBad, skipped: [skipped] }] });
  expect(report.summary).toContain('could not be judged');
});

test('follows a merge into its branch', async () => {
  const { repo, commits } = await history([{}]);
  await git(repo, 'switch', '-qc', 'side');
  await commitAll(writeFiles(repo, { 'a.txt': '' }));
  const firstBad = await commitAll(writeFiles(repo, bad));
  await commitAll(writeFiles(repo, { 'b.txt': '' }));
  await git(repo, 'switch', '-q', 'main');
  await commitAll(writeFiles(repo, newTest));
  await git(repo, 'merge', '-q', '--no-edit', 'side');
  const report = await reportOf(['bisect', await capture(repo), '--since', commits[0]], { cwd: repo });
  expectReport(report, { minimal: [{ firstBad }] });
});

test("blames no commit for the reporter's own edit", async () => {
  const { repo, commits } = await history([{}, newTest]);
  const report = await reportOf(['bisect', await capture(writeFiles(repo, bad)), '--since', commits[0]], {
    cwd: repo,
  });
  expectReport(report, { verdict: 'found', minimal: [{ key: 'diff' }] });
});

test('two capsules at different commits narrow to the first bad one, not to the one that adds the test', async () => {
  const { repo, commits } = await history([{}, {}, bad, {}, newTest, {}]);
  const failing = await capture(repo);
  await git(repo, 'checkout', '-q', commits[0]);
  const report = await reportOf(['bisect', failing, '--good', await capture(repo)], { cwd: repo });
  expectReport(report, { verdict: 'found', minimal: [{ key: 'commit', firstBad: commits[3] }] });
  expect(report.summary).not.toContain(commits[6].slice(0, 12));
});
