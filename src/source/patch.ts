import { MAX_PATCH_BYTES } from '../runs/option-limits.js';
import { TwinError } from '../support/errors.js';
import { applyPatch } from './edit-tree.js';
import { unlessGitRefuses } from './git.js';
import { readHunk } from './patch-hunk.js';
import { type Outline, outlineOf } from './patch-outline.js';
import { gitOptionsFor, type Placement, pathAt, placementsOf } from './patch-placement.js';
import type { Tree } from './tree.js';

const UTF_16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** A patch's bytes, one to a character, since the files that it edits can be in any encoding. */
export type PatchText = string;

/** Refuses what cannot be a patch, and takes off what an editor put on when saving it. */
export function readPatch(patch: string | Uint8Array): PatchText {
  const bytes = Buffer.from(patch);
  if (bytes.length > MAX_PATCH_BYTES) throw badPatch('is over 20 MB', 'Verify it as a commit, with --ref.');
  const text = withoutByteOrderMark(bytes).toString('latin1');
  if (/^(.\0.\0|\0.\0)/s.test(text)) {
    throw badPatch('is UTF-16 with no byte-order mark', 'Make it with git diff --output=fix.patch.');
  }
  if (text.trim() === '')
    throw badPatch('is empty', 'Make it with git diff; new files need git add -N first.');
  if (!/^(diff --git |\+\+\+ )/m.test(text)) {
    if (text.includes('\x1b[')) throw badPatch('holds colour codes', 'Make it with git diff --no-color.');
    const what = /^\s*<(!doctype|html)/i.test(text) ? 'a web page, not' : 'not';
    throw badPatch(`is ${what} a unified diff`, 'Make it with git diff or git format-patch.');
  }
  return text.endsWith('\n') ? text : `${text}\n`;
}

/** Windows PowerShell saves what git prints as UTF-16. git reads it as UTF-8. */
function withoutByteOrderMark(bytes: Buffer): Buffer {
  const encoding = UTF_16_MARKS[bytes.toString('hex', 0, 2)];
  if (encoding) return Buffer.from(new TextDecoder(encoding).decode(bytes));
  return bytes.subarray(bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
}

/**
 * Applies the patch where its paths lead, as written or, if saving changed its line ends, with those of
 * the files it edits. `onFolder` is told when the paths start below the root.
 */
export async function applySavedPatch(
  tree: Tree,
  patch: PatchText,
  onFolder?: (folder: string) => void,
): Promise<Tree> {
  const savedWithCrlf = /^(diff --git |\+\+\+ )[^\n]*\r\n/m.test(patch);
  // An editor that trims the end of a file takes a last hunk's blank lines with it.
  const lines = `${savedWithCrlf ? patch.replaceAll('\r\n', '\n') : patch}\n\n\n`.split('\n');
  const outline = outlineOf(lines);
  const applyAt = async (place: Placement): Promise<Tree> => {
    const named = withEditedNames(tree, lines, outline, place);
    const apply = async (lineEnds: LineEnds): Promise<Tree> => {
      const text = (await withWholeHunks(tree, named, outline, place, lineEnds)).join('\n');
      // Otherwise git puts the lines that `git diff -U0` inserts at the end of their file.
      const byLineNumber = /^@@ -[1-9]\d*,0 /m.test(text) ? ['--unidiff-zero'] : [];
      return applyPatch(tree, Buffer.from(text, 'latin1'), [...gitOptionsFor(place), ...byLineNumber]);
    };
    const exact = savedWithCrlf ? null : await unlessGitRefuses(apply('as written'));
    return exact ?? apply('of the file');
  };
  const { root, below } = placementsOf(tree, outline);
  const tried = await Promise.all(below.map((place) => unlessGitRefuses(applyAt(place))));
  const [only, ...others] = tried.filter((result) => result !== null);
  if (!only || others.length > 0) return applyAt(root);
  onFolder?.(below[tried.indexOf(only)]?.folder ?? '');
  return only;
}

/** The diff's part for each file. */
export function splitByFile(diff: string): string[] {
  return diff.split(/^(?=diff --git )/m).filter((part) => part.startsWith('diff --git '));
}

/** `diff -u day.js day.fixed.js` edits the first file, where git would look for the second. */
function withEditedNames(tree: Tree, lines: string[], outline: Outline, place: Placement): string[] {
  const result = [...lines];
  for (const { line, from, to } of outline.gitStrip === null ? outline.files : []) {
    if (from === null || to === null || tree.has(pathAt(place, to)) || !tree.has(pathAt(place, from)))
      continue;
    result[line + 1] = `+++${lines[line]?.slice(3)}`;
  }
  return result;
}

type LineEnds = 'as written' | 'of the file';

/** The patch's lines, with each hunk counted anew. */
async function withWholeHunks(
  tree: Tree,
  lines: string[],
  { files }: Outline,
  place: Placement,
  lineEnds: LineEnds,
): Promise<string[]> {
  const parts: string[][] = [];
  let done = 0;
  for (const { from, to, hunks } of files) {
    const path = [from, to]
      .flatMap((name) => (name ? pathAt(place, name) : []))
      .find((each) => tree.has(each));
    const readFile = async (): Promise<string> => (path && (await tree.read(path))) ?? '';
    const end = lineEnds === 'of the file' ? lineEndOf(await readFile()) : null;
    for (const hunk of hunks) {
      const { header, content } = await readHunk(lines, hunk, readFile);
      // git takes a blank line between two hunks for the end of their file's part.
      const before = lines.slice(done, hunk.line);
      if (before.some((line) => line.trim() !== '')) parts.push(before);
      parts.push([header], end === null ? content : withLineEnd(content, end));
      done = hunk.line + 1 + content.length;
    }
  }
  return [...parts.flat(), ...lines.slice(done)];
}

function withLineEnd(content: string[], end: string): string[] {
  return content.map((line, at) => {
    if (line.startsWith('\\')) return line;
    return (line.replace(/\r$/, '') || ' ') + (content[at + 1]?.startsWith('\\') ? '' : end);
  });
}

/** What stands before each line feed of a file. Null when that varies, or it has none. */
function lineEndOf(text: string): '\r' | '' | null {
  const [crlf, lf] = [text.includes('\r\n'), /(?<!\r)\n/.test(text)];
  if (crlf === lf) return null;
  return crlf ? '\r' : '';
}

function badPatch(problem: string, hint: string): TwinError {
  return new TwinError('invalid-patch', `the patch ${problem}`, { hint });
}
