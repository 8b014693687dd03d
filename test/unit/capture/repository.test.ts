import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { diffBytesOf } from '../../../src/capsule/diff.js';
import { writeCapsule } from '../../../src/capture/index.js';
import { withoutCredentials } from '../../../src/capture/source/published.js';
import { commitAll, git, makeRepo, scratch, writeFiles } from '../../support/twin.js';
import { captureIn, pushedRepo, script } from './support.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const read = (folder, path) => readFileSync(join(folder, path));

/** What a maintainer gets: a plain clone with the capsule's diff and files. */
async function rebuild(repo, capsule) {
  const copy = scratch();
  await git(copy, 'clone', '-q', '-c', 'core.autocrlf=false', repo, '.');
  await git(copy, 'checkout', '-q', capsule.repo.commit);
  await execa('git', ['apply'], { cwd: copy, input: Buffer.from(diffBytesOf(capsule), 'latin1') });
  const files = (capsule.files ?? []).map(({ path, content, encoding }) => [
    path,
    Buffer.from(content, encoding),
  ]);
  return writeFiles(copy, Object.fromEntries(files));
}

test("the diff rebuilds the working tree byte for byte, whatever the user's git settings", async () => {
  const repo = await pushedRepo({
    '.gitattributes': '*.lock -diff\n*.txt diff=shout\n',
    'a b/é.txt': 'one\n\ntwo\nthree\n',
    'deps.lock': 'v1\n',
    'latin.properties': latin1('café\n'),
    'gone.properties': latin1('thé\n'),
    'gone.bin': Buffer.from([0, 1]),
  });
  const settings = {
    'diff.noprefix': 'true',
    'diff.external': 'false',
    'diff.shout.textconv': 'false',
    'color.ui': 'always',
    'diff.context': '0',
    'diff.suppressBlankEmpty': 'true',
    'status.showUntrackedFiles': 'no',
  };
  for (const setting of Object.entries(settings)) await git(repo, 'config', ...setting);
  const changed = {
    'a b/é.txt': 'one\n\n2\nthree\n',
    'deps.lock': 'v2',
    'latin.properties': latin1('crème\n'),
    'staged.js': 'new\n',
  };
  writeFiles(repo, { ...changed, 'loose.js': '' });
  await git(repo, 'add', 'staged.js');
  for (const path of ['gone.bin', 'gone.properties']) rmSync(join(repo, path));

  const { capsule } = await captureIn(repo, { env: { GIT_DIFF_OPTS: '-u0' } });
  const copy = await rebuild(repo, capsule);
  for (const path of Object.keys(changed)) expect(read(copy, path)).toEqual(read(repo, path));
  expect(readdirSync(copy).filter((name) => name.startsWith('gone'))).toEqual([]);
  expect(capsule.repo).toMatchObject({
    branch: 'main',
    dirty: true,
    diffRedacted: false,
    untracked: ['loose.js'],
  });
});

test('a CRLF checkout gives a diff that applies to the commit', async () => {
  const repo = scratch();
  await git(repo, 'clone', '-q', '-c', 'core.autocrlf=true', await makeRepo({ 'a.txt': 'one\ntwo\n' }), '.');
  const { capsule } = await captureIn(writeFiles(repo, { 'a.txt': 'one\r\n2\r\n' }));
  expect(capsule.repo.crlf).toBe(true);
  expect(read(await rebuild(repo, capsule), 'a.txt').toString()).toBe('one\n2\n');
});

test('leaves .git as it was, and records the source from before the command ran', async () => {
  const repo = await pushedRepo({ 'a.txt': 'a\n', 'touched.txt': 'b\n' });
  utimesSync(join(repo, 'touched.txt'), 1, 1);
  const snapshot = () =>
    readdirSync(join(repo, '.git'), { recursive: true }).map((path) => [
      path,
      statSync(join(repo, '.git', path)).mtimeMs,
    ]);
  const before = snapshot();
  const { capsule, warnings } = await captureIn(repo, {
    argv: script('fs.writeFileSync("a.txt", "rewritten")'),
  });
  expect(snapshot()).toEqual(before);
  expect(capsule.repo).toMatchObject({ dirty: false, diff: '' });
  expect(warnings).toEqual([]);
});

test('binary changes are recorded by name unless included, and earlier capsules never', async () => {
  const repo = await pushedRepo({ 'a.bin': Buffer.from([0, 1]), 'b.bin': Buffer.from([0, 1]) });
  await writeCapsule(join(repo, 'earlier.json'), (await captureIn(repo)).capsule);
  writeFiles(repo, { 'a.bin': Buffer.from([0, 2]), 'b.bin': Buffer.from([0, 3]) });
  const { capsule, warnings } = await captureIn(repo, { includeFiles: ['b.bin'] });
  expect(capsule.repo).toMatchObject({ diff: '', changedBinaries: ['a.bin'], untracked: [] });
  expect(capsule.files).toEqual([{ path: 'b.bin', encoding: 'base64', content: 'AAM=' }]);
  expect(warnings.join()).toMatch(/by name only: a\.bin\./);
  const outside = join(writeFiles(scratch(), { x: '' }), 'x');
  for (const path of [outside, '.git/config']) {
    await expect(captureIn(repo, { includeFiles: [path] })).rejects.toThrow(/outside the repository/);
  }
});

test('warns of an unpushed commit, a cut diff and a missing remote', async () => {
  const repo = await pushedRepo({ 'a.txt': '' });
  await commitAll(repo);
  const { capsule, warnings } = await captureIn(writeFiles(repo, { 'a.txt': 'é line\n'.repeat(40_000) }));
  expect(warnings.join()).toMatch(/is not pushed.*diff is cut/);
  expect(capsule.repo.diffTruncated).toBe(true);
  expect(Buffer.byteLength(capsule.repo.diff)).toBeLessThanOrEqual(200_000);
  expect((await captureIn(await makeRepo({ a: '' }))).warnings.join()).toMatch(/no remote/);
});

test("a CI job's shallow, detached checkout counts as pushed", async () => {
  const upstream = await makeRepo({ 'a.txt': '' });
  const head = await commitAll(upstream);
  const job = scratch();
  await git(job, 'init', '-q');
  await git(job, 'fetch', '-q', '--depth=1', pathToFileURL(upstream).href, 'HEAD');
  await git(job, 'checkout', '-q', 'FETCH_HEAD');
  await git(job, 'remote', 'add', 'origin', 'git@example.com:acme/shop.git');
  const { capsule, warnings } = await captureIn(job, { argv: ['git', 'status'] });
  expect(capsule.repo).toMatchObject({ commit: head, branch: null });
  expect(warnings).toEqual([]);
});

test('a merge that the job made itself becomes a pushed commit and a diff', async () => {
  const job = await pushedRepo({ 'a.txt': 'a\n' });
  const pushed = await git(job, 'rev-parse', 'HEAD');
  await git(job, 'checkout', '-q', '-b', 'feature');
  await commitAll(writeFiles(job, { 'b.txt': 'b\n' }));
  await git(job, 'checkout', '-q', pushed);
  await git(job, 'merge', '-q', '--no-ff', '-m', 'Merge', 'feature');
  const { capsule } = await captureIn(job);
  expect(capsule.repo.commit).toBe(pushed);
  expect(read(await rebuild(job, capsule), 'b.txt').toString()).toBe('b\n');
});

test.each([
  ['https://token@example.com/a.git?key=1', 'https://example.com/a.git'],
  ['https://ann:p@ss/word@example.com/a.git', 'https://example.com/a.git'],
  ['ssh://git@example.com:22/a.git', 'ssh://git@example.com:22/a.git'],
  ['git@example.com:acme/a.git', 'git@example.com:acme/a.git'],
])('records the remote %s as %s', (remote, expected) => {
  expect(withoutCredentials(remote)).toBe(expected);
});

test('an edit to a Latin-1 file brings only its own lines, as text', async () => {
  const rows = Array.from({ length: 50 }, (_, at) => `client ${at};Zürich\n`).join('');
  const repo = await pushedRepo({ 'données.csv': latin1(rows) });
  writeFiles(repo, { 'données.csv': latin1(rows.replace('client 1;Zürich', 'client 1;Genève')) });
  const { capsule } = await captureIn(repo);
  expect(capsule.files).toBeUndefined();
  expect(capsule.repo.latin1Diff).toContain('+client 1;Genève');
  expect(JSON.stringify(capsule)).not.toContain('client 9');
  expect(read(await rebuild(repo, capsule), 'données.csv')).toEqual(read(repo, 'données.csv'));
});
