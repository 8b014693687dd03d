import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ObjectStore } from '../../../src/source/object-store.js';
import { applySavedPatch, readPatch } from '../../../src/source/patch.js';
import { Tree } from '../../../src/source/tree.js';
import { commitAll, git, makeRepo, patchFor, scratch, writeFiles } from '../../support/twin.js';

let store: ObjectStore;
beforeAll(async () => {
  store = await ObjectStore.create(scratch());
});
afterAll(() => store.remove());

async function treeOf(repo, ref = 'HEAD') {
  await store.borrow(join(repo, '.git/objects'));
  return Tree.open(store, await git(repo, 'rev-parse', `${ref}^{tree}`));
}

const savedAs = {
  'as git wrote it': (text) => text,
  'with a byte-order mark': (text) => `\ufeff${text}`,
  'with no final newline': (text) => text.replace(/\n$/, ''),
  'with CRLF throughout': (text) => text.replace(/\r?\n/g, '\r\n'),
  'with a CR added to every line': (text) => text.replaceAll('\n', '\r\n'),
  'with CRLF on its removed lines': (text) => text.replace(/^(-\w+)\n/gm, '$1\r\n'),
  'by PowerShell': (text) => Buffer.from(`\ufeff${text.replace(/\r?\n/g, '\r\n')}`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'with LF throughout': (text) => text.replaceAll('\r\n', '\n'),
};

describe.each(Object.entries(savedAs))('a patch saved %s', (_name, save) => {
  test('edits LF and CRLF files, with spaces and accents in their names', async () => {
    const repo = await makeRepo({
      'a b.txt': 'one\n\n-- two\nthree\n',
      'café.txt': 'one\r\ntwo\r\n\r\nend',
      'z.txt': 'x\r\n',
    });
    const after = {
      'a b.txt': 'one\n\n++ 2\nthree\n',
      'café.txt': 'one\r\ndeux\r\n\r\nfin',
      'new.txt': 'n\n',
      'z.txt': 'y\r\n',
    };
    const patch = readFileSync(await patchFor(repo, after), 'utf8');
    const patched = await applySavedPatch(await treeOf(repo), readPatch(save(patch)));
    for (const [path, content] of Object.entries(after)) expect(await patched.read(path)).toBe(content);
  });

  test('applies as format-patch mail with a rename and a binary file', async () => {
    const repo = await makeRepo({ 'old.txt': 'a\nb\nc\nd\n', 'logo.bin': Buffer.from([0, 1, 2, 255]) });
    await git(repo, 'mv', 'old.txt', 'new name.txt');
    writeFiles(repo, { 'logo.bin': Buffer.from([0, 9, 13, 10]), 'new name.txt': 'a\nb\nc\ne\n' });
    await commitAll(repo, 'Rename\n\n--- not a header');
    const mail = join(scratch(), 'fix.patch');
    await git(repo, 'format-patch', '-1', '--binary', `--output=${mail}`);
    const patched = await applySavedPatch(
      await treeOf(repo, 'HEAD~'),
      readPatch(save(readFileSync(mail, 'utf8'))),
    );
    expect(patched.id).toBe((await treeOf(repo)).id);
  });
});

describe('a patch made another way', () => {
  const files = { 'día 1.txt': 'a\n', 'pkg/src/día 1.txt': 'a\n', 'pkg/src/own.txt': 'b\r\n\r\n' };
  const after = { 'pkg/src/día 1.txt': 'A\n', 'pkg/src/own.txt': 'B\r\n\r\n', 'pkg/src/new.txt': 'n\n' };
  const [one, ...others] = Object.keys(after);
  const copy = 'mkdir old; git archive HEAD | tar -xC old';

  test.each([
    ['git diff --no-prefix HEAD', others],
    ['git -c diff.mnemonicPrefix diff HEAD', others],
    ['cd pkg; git diff --relative HEAD', others],
    ['cd pkg; git diff --relative --no-prefix HEAD | sed "s/\\r$//"', others],
    ['git diff HEAD | sed "s/^ \\r$//" | head -c -1', others],
    [`${copy}; mkdir new; cp -r pkg d* new; diff -ruN old new`, others],
    [`${copy}; diff -ruN old/pkg pkg`, others],
    [`f='${one}'; git show "HEAD:$f" > "$f.orig"; diff -u "$f.orig" "$f"`, []],
    [`f='${one}'; mv "$f" "$PWD/mended"; git checkout -q HEAD -- "$f"; diff -u "$f" "$PWD/mended"`, []],
    [`cd pkg; f='src/día 1.txt'; git show "HEAD:./$f" > "$f.orig"; diff -u "$f.orig" "$f"`, []],
  ])('%s', async (script, more) => {
    const repo = await makeRepo(files);
    const tree = await treeOf(repo);
    await git(writeFiles(repo, after), 'add', '-A');
    const { stdout } = await execa('sh', ['-c', script], { cwd: repo, reject: false });
    const patched = await applySavedPatch(tree, readPatch(stdout));
    expect(tree.pathsChangedIn(patched).sort()).toEqual([one, ...more].sort());
    for (const path of [one, ...more]) expect(await patched.read(path)).toBe(after[path]);
  });

  test.each([[[]], [['--no-prefix']]])('as the mail of several commits %j', async (options) => {
    const repo = await makeRepo({ 'src/a.txt': 'a\nb\nc\nd\n', 'logo.bin': '\0a' });
    const tree = await treeOf(repo);
    await git(repo, 'mv', 'src/a.txt', 'src/b.txt');
    await commitAll(repo);
    await commitAll(writeFiles(repo, { 'src/b.txt': 'a\nb\nc\ne\n', 'src/c.txt': '1\n', 'logo.bin': '\0b' }));
    await commitAll(writeFiles(repo, { 'src/c.txt': '2\n', 'logo.bin': '\0c' }));
    const mail = await git(repo, 'format-patch', '-3', '--stdout', ...options);
    const saved = readPatch(savedAs['with CRLF throughout'](mail));
    expect((await applySavedPatch(tree, saved)).id).toBe((await treeOf(repo)).id);
  });

  test.each([
    ['is stale at the root', { f: 'later\n', 'copy/f': 'a\n' }],
    ['fits two folders', { 'one/f': 'a\n', 'two/f': 'a\n' }],
  ])('is not moved to a folder when it %s', async (_why, held) => {
    const patch = readPatch('--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n');
    await expect(applySavedPatch(await treeOf(await makeRepo(held)), patch)).rejects.toThrow(/error: f: /);
  });
});

describe('a patch with wrong counts', () => {
  const header = '--- a/f\n+++ b/f\n';
  const applied = async (before, patch) =>
    (await applySavedPatch(await treeOf(await makeRepo({ f: before })), readPatch(header + patch))).read('f');

  test.each([
    ['added lines', 'a\n', '@@ -1 +1 @@\n-a\n+b\n+syntax error(\n', 'b\nsyntax error(\n'],
    ['changes past a blank line', 'a\n\nb\n', '@@ -1 +1 @@\n-a\n+A\n\n-b\n+B\n', 'A\n\nB\n'],
    ['a removed line that reads as a list', 'a\n\n b\n', '@@ -1 +1 @@\n-a\n+A\n\n- b\n', 'A\n\n'],
    ['a removed line that reads as a signature', 'a\n- \n', '@@ -1 +1 @@\n-a\n+A\n-- \n', 'A\n'],
    ['blank context', 'a\n\nb\n', '@@ -1,9 +1,7 @@\n-a\n+A\n\n', 'A\n\nb\n'],
    ['no context', 'a\nb\nc\n', '@@ -1,0 +2 @@\n+x\n+y\n', 'a\nx\ny\nb\nc\n'],
  ])('keeps a tail of %s', async (_what, before, patch, after) => {
    expect(await applied(before, patch)).toBe(after);
  });

  test.each([
    ['context', '@@ -1,3 +1,3 @@\n-a\n+A\nb\n-c\n+C\n', 6],
    ['an addition', '@@ -3 +3,2 @@\n-c\n+C\nD\n', 6],
    ['a header', '@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@\n-c\n+C\n', 7],
  ])('is refused when %s has lost its marks', async (_what, patch, line) => {
    await expect(applied('a\nb\nc\n', patch)).rejects.toThrow(`line ${line} of the patch breaks off a hunk`);
  });

  test('is refused when its tail does not fit the file', async () => {
    await expect(applied('a\nb\n', '@@ -1,2 +1,2 @@\n-a\n+A\n b\n-c\n')).rejects.toThrow('does not apply');
  });

  test('gives the same tree, whatever the counts and whatever follows', async () => {
    const numbered = Array.from({ length: 30 }, (_, at) => (at % 4 === 3 ? '' : `line ${at}`)).join('\n');
    const repo = await makeRepo({ f: `${numbered}\n`, g: 'a\n\n- b\n', gone: '1\n2\n', z: 'x\ny\n\nz\n' });
    const before = await treeOf(repo);
    await git(repo, 'rm', '-q', 'gone');
    const f = `${numbered.replace('line 2\n', '').replace('line 16', 'new\n\nnew')}\nend\n`;
    await commitAll(writeFiles(repo, { f, g: 'a\n\n', new: '1\n\n2\n', z: 'x\nY\n\nz\n' }));
    const [diff, after] = [
      `${await git(repo, 'diff', '--no-renames', 'HEAD~', 'HEAD')}\n`,
      await treeOf(repo),
    ];
    const styles = [
      (text) => text,
      (text) => text.replace(/^(?:diff|index|new file|deleted file) .*\n/gm, ''),
      (text) => text.replace(/^ $/gm, ''),
      (text) => text.replace(/^(?<!\+\+\+ .*\n)(?=@@|diff)/gm, '\n'),
    ];
    const endings = [
      '',
      '-- \n2.39.5\n\n',
      '```\n\n+1 from me\n',
      '\nThis mends it:\n- one\n+ two\n',
      '\n- Mends the sum\n  in two places\n- Adds a file\n',
      '\n---\nThanks\n',
      '\n    npm test\n',
    ];
    const errors = fc.infiniteStream(fc.integer({ min: -3, max: 3 }));
    await fc.assert(
      fc.asyncProperty(
        errors,
        fc.constantFrom(...styles),
        fc.constantFrom(...endings),
        async (error, style, ending) => {
          const wrong = (count = 1) => Math.max(0, Number(count) + error.next().value);
          const miscounted = diff.replace(
            /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm,
            (_, from, old, to, added) => `@@ -${from},${wrong(old)} +${to},${wrong(added)} @@`,
          );
          const patch = style(miscounted) + ending;
          const patched = await applySavedPatch(before, readPatch(patch));
          expect(after.pathsChangedIn(patched), patch).toEqual([]);
        },
      ),
      { seed: 5, numRuns: 60 },
    );
  });
});

test('any edit survives a save with other line ends', async () => {
  const lines = fc.array(fc.constantFrom('a', '', '--- a/f', '+++ b/f', '@@ -1 +1 @@', '\\ x', 'é'), {
    minLength: 2,
    maxLength: 6,
  });
  await fc.assert(
    fc.asyncProperty(
      lines,
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom(...Object.values(savedAs)),
      async (one, two, end, save) => {
        const [before, after] = [one.join(end), `${two.join(end)}!`];
        const repo = await makeRepo({ f: before });
        const patch = readFileSync(await patchFor(repo, { f: after }), 'utf8');
        expect(await (await applySavedPatch(await treeOf(repo), readPatch(save(patch)))).read('f')).toBe(
          after,
        );
      },
    ),
    { seed: 3, numRuns: 25 },
  );
});

test.each([
  ['', 'the patch is empty'],
  ['\ufeff\r\n', 'the patch is empty'],
  [Buffer.from('diff --git a/a b/a\n', 'utf16le'), 'UTF-16 with no byte-order mark'],
  ['<!DOCTYPE html><title>Sign in</title>', 'a web page, not a unified diff'],
  ['\x1b[1mdiff --git a/a b/a\x1b[m\n', 'holds colour codes'],
  ['just change line 3', 'not a unified diff'],
  [Buffer.alloc(21 * 1024 * 1024), 'over 20 MB'],
])('what is not a patch is named (%#)', (patch, message) => {
  expect(() => readPatch(patch)).toThrow(message);
});

test.each(['../outside', '.git/hooks/pre-commit'])('a patch cannot write %s', async (path) => {
  const patch = `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+x\n`;
  const tree = await treeOf(await makeRepo({ a: 'a\n' }));
  await expect(applySavedPatch(tree, readPatch(patch))).rejects.toThrow(/invalid path/);
});
