import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { commitAll, git, makeRepo, patchFor, writeFiles } from '../../support/twin.js';

const capture = (cwd, script, options = []) => captureIn(cwd, { argv: ['sh', '-c', script], options });

async function outcomeOf(cwd, capsule, ...fix) {
  const { outcome, reason } = await reportOf(['verify', capsule, '--attempts', '1', ...fix], { cwd });
  return reason ? `${outcome}: ${reason.message}` : outcome;
}

test('a file that a fix renames is still found by git', async () => {
  const cwd = await makeRepo({ 'a.js': '// TODO\n' });
  const capsule = await capture(cwd, '! git grep -h TODO');
  const verify = async (files) => outcomeOf(cwd, capsule, '--patch', await patchFor(cwd, files));
  expect(await verify({ 'a.js': null, 'b.js': '// TODO\n' })).toBe('still-failing');
  expect(await verify({ 'a.js': '// Done\n' })).toBe('fixed');

  await git(cwd, 'mv', 'a.js', 'b.js');
  copyFileSync(capsule, join(cwd, 'twin-capsule.json'));
  expect(await outcomeOf(cwd, capsule, '--worktree', '.')).toBe('still-failing');
  writeFiles(cwd, { 'b.js': '// Done\n' });
  expect(await outcomeOf(cwd, capsule, '--worktree', '.')).toBe('fixed');
});

describe.each([
  ['git diff --exit-code', []],
  ['git diff --exit-code HEAD', ['--setup', 'true']],
])('%s after a generator', (check, options) => {
  test('passes once the new output is in the fix', async () => {
    const gen = "require('fs').writeFileSync('out.txt', 'new\\n');\n";
    const cwd = await makeRepo({ 'gen.js': gen, 'out.txt': 'old\n' });
    const capsule = await capture(cwd, `node gen.js && ${check}`);
    await git(cwd, 'checkout', 'out.txt');
    const verify = (...fix) => outcomeOf(cwd, capsule, ...options, ...fix);
    expect(await verify('--patch', await patchFor(cwd, { 'notes.txt': 'a\n' }))).toBe('still-failing');
    expect(await verify('--patch', await patchFor(cwd, { 'out.txt': 'new\n' }))).toBe('fixed');
    writeFiles(cwd, { 'out.txt': 'new\n' });
    expect(await verify('--worktree', '.')).toBe('fixed');
    expect(await verify('--ref', await commitAll(cwd))).toBe('fixed');
  });
});

test("the reporter's changes stay uncommitted under a fix", async () => {
  const cwd = await makeRepo({ 'a.txt': 'fine\n' });
  await git(writeFiles(cwd, { 'a.txt': 'bad one\n', 'b.txt': 'bad two\n' }), 'add', 'b.txt');
  const capsule = await capture(cwd, '! git diff --name-only HEAD | xargs -r grep -h bad');
  const verify = async (files) => outcomeOf(cwd, capsule, '--patch', await patchFor(cwd, files));
  expect(await verify({ 'a.txt': 'bad one\nmore\n' })).toBe('still-failing');
  expect(await outcomeOf(cwd, capsule, '--worktree', '.')).toBe('still-failing');
});
