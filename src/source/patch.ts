import { MAX_PATCH_BYTES } from '../runs/option-limits.js';
import { TwinError } from '../support/errors.js';
import { applyPatch } from './edit-tree.js';
import { unlessGitRefuses } from './git.js';
import { type Outline, outlineOf } from './patch-outline.js';
import { gitOptionsFor, type Placement, pathAt, placementsOf } from './patch-placement.js';
import type { Tree } from './tree.js';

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
    if (text.includes('\x1b[')) throw badPatch('holds colour codes', 'Make it with git diff --no-color.');
    const what = /^\s*<(!doctype|html)/i.test(text) ? 'a web page, not' : 'not';
    throw badPatch(`is ${what} a unified diff`, 'Make it with git diff or git format-patch.');
  }
  return text.endsWith('\n') ? text : `${text}\n`;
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
    const apply = (text: string[]): Promise<Tree> =>
      applyPatch(tree, Buffer.from(text.join('\n'), 'latin1'), gitOptionsFor(place));
    const exact = savedWithCrlf ? null : await unlessGitRefuses(apply(named));
    return exact ?? apply(await withLineEndsOf(tree, named, outline, place));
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

async function withLineEndsOf(
  tree: Tree,
  lines: string[],
  { files }: Outline,
  place: Placement,
): Promise<string[]> {
  const result = [...lines];
  for (const { from, to, content } of files) {
    const path = [from, to]
      .flatMap((name) => (name ? pathAt(place, name) : []))
      .find((each) => tree.has(each));
    const end = path ? lineEndOf((await tree.read(path)) ?? '') : null;
    if (end === null) continue;
    for (const at of content) {
      const hasLineEnd = !lines[at + 1]?.startsWith('\\');
      result[at] = (lines[at]?.replace(/\r$/, '') || ' ') + (hasLineEnd ? end : '');
    }
  }
  return result;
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
