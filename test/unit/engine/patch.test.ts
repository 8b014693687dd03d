import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ObjectStore } from '../../../src/engine/source/object-store.js';
import { applySavedPatch, readPatch } from '../../../src/engine/source/patch.js';
import { Tree } from '../../../src/engine/source/tree.js';
import { commitAll, git, makeRepo, patchFor, scratch, writeFiles } from '../../support/twin.js';

let store: ObjectStore;
beforeAll(async () => {
  store = await ObjectStore.temporary();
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
  [Buffer.from('\ufeffdiff --git a/a b/a\n', 'utf16le'), 'the patch is UTF-16'],
  ['<!DOCTYPE html><title>Sign in</title>', 'a web page, not a unified diff'],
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
