import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  buggy,
  captureIn,
  failingTest,
  makeBugRepo,
  mended,
  passingTest,
  reportOf,
  testHeader,
} from '../../support/bug.js';
import { commitAll, git, makeRepo, patchFor, scratch, twin, writeFiles } from '../../support/twin.js';

const replay = (capsule, cwd, ...options) =>
  reportOf(['replay', capsule, '--attempts', '1', ...options], { cwd });

function edited(capsule, repo) {
  const json = JSON.parse(readFileSync(capsule, 'utf8'));
  const file = join(scratch(), 'edited.json');
  writeFileSync(file, JSON.stringify({ ...json, repo: { ...json.repo, ...repo } }));
  return file;
}

let repo: string;
let capsule: string;
beforeAll(async () => {
  repo = await makeBugRepo({ 'day.test.js': testHeader + passingTest });
  writeFiles(repo, { 'day.test.js': testHeader + passingTest + failingTest, 'README.md': 'Edited.\n' });
  capsule = await captureIn(repo);
});

test('the machine gets one commit, every file of it, and none of the history, remotes or ignored files', async () => {
  const project = await makeRepo({ 'old-secret.txt': 'gone\n' });
  await git(project, 'rm', '-q', 'old-secret.txt');
  await git(project, 'remote', 'add', 'origin', 'https://example.com/ada/app.git');
  writeFiles(project, {
    '.gitattributes': 'kept export-ignore\n',
    kept: 'k\n',
    '.gitignore': '.env\n',
    '.env': 'A=1\n',
  });
  const commit = await commitAll(project);
  const look =
    'echo "Error: $(git log --format=%H) $(git remote) $(git status --short) $(ls -A | xargs)"; exit 1';
  const report = await replay(
    await captureIn(project, { argv: ['sh', '-c', look] }),
    project,
    '--clock',
    'now',
  );
  expect(report.verdict).toBe('different-failure');
  expect(report.attempts[0].keyLines.join().replace(/ +/g, ' ')).toBe(
    `${commit} .git .gitattributes .gitignore kept`,
  );
});

test('submodules come too, and a patch may edit one', async () => {
  const library = await makeRepo({ 'index.js': buggy });
  const project = await makeBugRepo({ 'day.js': "module.exports = require('./vendor/days');\n" });
  await git(project, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library, 'vendor/days');
  await commitAll(project);
  const captured = await captureIn(project);
  const patch = await patchFor(library, { 'index.js': mended });
  writeFileSync(patch, readFileSync(patch, 'utf8').replaceAll('/index.js', '/vendor/days/index.js'));
  const verify = async (...fix) =>
    (await reportOf(['verify', captured, '--attempts', '1', ...fix], { cwd: project })).outcome;
  expect(await verify('--patch', patch)).toBe('fixed');
  writeFiles(project, { 'vendor/days/index.js': mended });
  expect(await verify('--worktree', '.')).toBe('fixed');
});

test('an untracked test replays when it was included, and is missed in the notes when not', async () => {
  const project = await makeBugRepo({ 'day.test.js': testHeader + passingTest });
  writeFiles(project, { 'new.test.js': testHeader + failingTest });
  const included = await captureIn(project, { options: ['--include-file', 'new.test.js'] });
  expect((await replay(included, project)).verdict).toBe('reproduced');
  const without = await replay(await captureIn(project), project);
  expect(without.verdict).toBe('inconclusive');
  expect(without.notes.join('\n')).toContain('new.test.js');
});

test('a cut diff is applied as far as it goes, and never gives NOT REPRODUCED', async () => {
  const { diff } = JSON.parse(readFileSync(capsule, 'utf8')).repo;
  const report = await replay(edited(capsule, { diff: diff.slice(0, -30), diffTruncated: true }), repo);
  expect(report.reason.code).toBe('diff-incomplete');
  expect(report.notes.join('\n')).toContain('did not apply: day.test.js');
});

test('a whole diff that does not apply is INCONCLUSIVE', async () => {
  const { diff } = JSON.parse(readFileSync(capsule, 'utf8')).repo;
  const report = await replay(edited(capsule, { diff: diff.replace('-Days of', '-Weeks of') }), repo);
  expect(report.reason.code).toBe('diff-does-not-apply');
});

test('a remote that is a local path or a git option is refused', async () => {
  for (const [remote, why] of [
    [repo, 'local path'],
    ['--upload-pack=true', 'git option'],
  ]) {
    const { exitCode, stderr } = await twin(['replay', edited(capsule, { remote })], { cwd: scratch() });
    expect(stderr).toContain(why);
    expect(exitCode).toBe(1);
  }
});

test('a remote on a private address is never contacted', async () => {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const remote = `https://localhost:${server.address().port}/app.git`;
  const { exitCode, stderr } = await twin(['replay', edited(capsule, { remote })], { cwd: scratch() });
  expect(stderr).toContain('loopback, private');
  expect([exitCode, connections]).toEqual([1, 0]);
});

test('a missing commit is named, with where twin looked', async () => {
  const commit = '1'.repeat(40);
  const { exitCode, stderr } = await twin(['replay', edited(capsule, { commit })], { cwd: repo });
  expect(stderr).toContain(`commit ${commit} was not found (in ${repo}: no such commit)`);
  expect(exitCode).toBe(1);
});

test.each([
  ['plain files', 'true'],
  ['files and a link', 'ln -s empty link'],
])("the reporter's changes to %s arrive with their bytes and modes", async (_kind, more) => {
  const project = await makeRepo({ '.gitattributes': '*.bat eol=crlf\n', empty: 'full\n', tool: '' });
  const change = `: > empty; chmod +x tool; mkdir 'é b'; printf 'a\\r\\n' > 'é b/${'long'.repeat(40)}.bat'; ${more}; git add -A`;
  await execa('sh', ['-ec', change], { cwd: project });
  const look = 'test -x tool && echo "Error: $(cat empty */*.bat | od -An -tu1) $(readlink link)" && exit 3';
  const report = await replay(await captureIn(project, { argv: ['sh', '-c', look] }), project);
  expect(report).toMatchObject({ verdict: 'reproduced', attempts: [{ exitCode: 3 }] });
  expect(report.attempts[0].keyLines.join()).toMatch(more === 'true' ? /97 +13 +10$/ : /97 +13 +10 empty$/);
});
