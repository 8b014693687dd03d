import { TwinError } from '../../support/errors.js';
import { MAX_PATCH_BYTES } from '../option-limits.js';
import { applyPatch } from './edit-tree.js';
import { unlessGitRefuses } from './object-store.js';
import type { Tree } from './tree.js';

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** A patch's bytes, one to a character, since the files that it edits can be in any encoding. */
export type PatchText = string;

/** Refuses what cannot be a patch, and takes off what an editor put on when saving it. */
export function readPatch(patch: string | Uint8Array): PatchText {
  const bytes = Buffer.from(patch);
  if (bytes.length > MAX_PATCH_BYTES) throw badPatch('is over 20 MB', 'Verify it as a commit, with --ref.');
  const text = bytes.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  if (/^(\xff\xfe|\xfe\xff|.\0.\0|\0.\0)/s.test(text)) {
    throw badPatch('is UTF-16', 'Save it as UTF-8, for example with: git diff --output=fix.patch');
  }
  if (text.trim() === '')
    throw badPatch('is empty', 'Make it with git diff; new files need git add -N first.');
  if (!/^(diff --git |\+\+\+ )/m.test(text)) {
    const what = /^\s*<(!doctype|html)/i.test(text) ? 'a web page, not' : 'not';
    throw badPatch(`is ${what} a unified diff`, 'Make it with git diff or git format-patch.');
  }
  return text.endsWith('\n') ? text : `${text}\n`;
}

/** Applies the patch as written or, if saving changed its line ends, with those of the files it edits. */
export async function applySavedPatch(tree: Tree, patch: PatchText): Promise<Tree> {
  const savedWithCrlf = /^(diff --git |\+\+\+ )[^\n]*\r\n/m.test(patch);
  const exact = savedWithCrlf ? null : await unlessGitRefuses(applyPatch(tree, Buffer.from(patch, 'latin1')));
  if (exact) return exact;
  const lines = (savedWithCrlf ? patch.replaceAll('\r\n', '\n') : patch).split('\n');
  return applyPatch(tree, Buffer.from((await withLineEndsOf(tree, lines)).join('\n'), 'latin1'));
}

/** The diff's part for each file. */
export function splitByFile(diff: string): string[] {
  return diff.split(/^(?=diff --git )/m).filter((part) => part.startsWith('diff --git '));
}

async function withLineEndsOf(tree: Tree, lines: string[]): Promise<string[]> {
  const result: string[] = [];
  let crlf = false;
  let [oldLeft, newLeft] = [0, 0];
  for (const [at, line] of lines.entries()) {
    if (oldLeft <= 0 && newLeft <= 0) {
      if (line.startsWith('--- ')) crlf = endsLinesWithCrlf((await tree.read(pathIn(line))) ?? '');
      const hunk = HUNK_HEADER.exec(line);
      if (hunk) [oldLeft, newLeft] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
      result.push(line);
    } else if (line.startsWith('\\')) {
      result.push(line);
    } else {
      if (!line.startsWith('+')) oldLeft--;
      if (!line.startsWith('-')) newLeft--;
      const hasLineEnd = !lines[at + 1]?.startsWith('\\');
      result.push(crlf && hasLineEnd && !line.endsWith('\r') ? `${line || ' '}\r` : line);
    }
  }
  return result;
}

function endsLinesWithCrlf(text: string): boolean {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}

function pathIn(header: string): string {
  const name = header.slice('--- '.length).replace(/\t.*/s, '');
  const unquoted = name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
        )
    : name;
  return Buffer.from(unquoted.replace(/^[^/]*\//, ''), 'latin1').toString();
}

function badPatch(problem: string, hint: string): TwinError {
  return new TwinError('invalid-patch', `the patch ${problem}`, { hint });
}
