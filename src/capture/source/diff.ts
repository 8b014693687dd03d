import { isUtf8 } from 'node:buffer';
import type { Redactor } from '../../redaction/index.js';
import { TwinError } from '../../support/errors.js';
import { readHead, startsLikeCapsule } from './embed.js';
import type { Project } from './project.js';

export const MAX_DIFF_BYTES = 200_000;
const BINARY = '\nBinary files ';
const escapes: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

interface Changes {
  any: boolean;
  diff: string;
  truncated: boolean;
  redacted: boolean;
  /** Changed files that are recorded by name only. */
  binaries: string[];
  /** The diff of text that is not UTF-8, one byte to a character. */
  latin1Diff: string;
}

interface FileDiff {
  path: string;
  bytes: Buffer;
}

/** The work tree's changes from `commit`, and none without one. */
export async function recordChanges(
  project: Project,
  { commit, out, includedPaths }: { commit: string | null; out: string; includedPaths: string[] },
  redactor: Redactor,
): Promise<Changes> {
  const { diffs, complete } = commit ? await diffFiles(project, [commit]) : { diffs: [], complete: true };
  const texts: string[] = [];
  const binaries: string[] = [];
  const latin1Texts: string[] = [];
  let any = false;
  let latin1Bytes = 0;
  for (const { path, bytes: given } of diffs) {
    const file = await readHead(project.root, path);
    if (path === out || (file && startsLikeCapsule(file.head))) continue;
    any = true;
    const isText = file !== null && !file.head.includes(0);
    // An attribute such as `-diff` on a lockfile makes git call text binary.
    const retry =
      commit && isText && given.includes(BINARY) ? await diffFiles(project, ['--text', commit], path) : null;
    const bytes = retry?.diffs[0]?.bytes ?? given;
    const deletion = /^[^\n]+\ndeleted file mode \d+\nindex [^\n]+\n/.exec(bytes.toString())?.[0];
    if (isReadable(bytes)) texts.push(bytes.toString());
    // git applies a deletion by the old file's hash alone.
    else if (deletion)
      texts.push(`${deletion}Binary files ${JSON.stringify(`a/${path}`)} and /dev/null differ\n`);
    else if (includedPaths.includes(path)) continue;
    else if (isText && !bytes.includes(0) && latin1Bytes + bytes.length <= MAX_DIFF_BYTES) {
      latin1Bytes += bytes.length;
      latin1Texts.push(bytes.toString('latin1'));
    } else binaries.push(path);
  }
  const original = texts.join('');
  const clean = redactor.diff(original);
  const diff = cutAtLine(clean, MAX_DIFF_BYTES);
  const latin1Diff = redactor.diff(latin1Texts.join(''));
  const redacted = clean !== original || latin1Diff !== latin1Texts.join('');
  return { any, diff, latin1Diff, truncated: !complete || diff !== clean, redacted, binaries };
}

// Unlike `git diff`, this command ignores the user's display settings and never refreshes the index.
async function diffFiles(
  { git }: Project,
  args: string[],
  path?: string,
): Promise<{ diffs: FileDiff[]; complete: boolean }> {
  const format = [
    '--patch',
    '--full-index',
    '--no-renames',
    '--submodule=short',
    '--ignore-submodules=dirty',
  ];
  const result = await git(['diff-index', ...format, ...args, '--', ...(path ? [`:(literal)${path}`] : [])]);
  if (result.error) {
    throw new TwinError('git-failed', `git could not read your changes: ${result.error}`, {
      hint: 'Make `git diff HEAD` work here, or capture with --bundle.',
    });
  }
  const sections = result.bytes
    .toString('latin1')
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean);
  // Past git's output limit the last file is cut, perhaps inside a secret.
  const diffs = (result.ok ? sections : sections.slice(0, -1)).map((section) => {
    const bytes = Buffer.from(section, 'latin1');
    return { path: pathOf(bytes.toString('utf8', 0, bytes.indexOf('\n'))), bytes };
  });
  return { diffs, complete: result.ok };
}

/** Without renames, a header names the same path twice. */
function pathOf(header: string): string {
  const both = header.slice('diff --git '.length);
  const first = both.slice(0, (both.length - 1) / 2);
  if (!first.startsWith('"')) return first.slice('a/'.length);
  return first
    .slice('"a/'.length, -1)
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
    );
}

function isReadable(diff: Buffer): boolean {
  return isUtf8(diff) && !diff.includes(0) && !diff.includes(BINARY);
}

function cutAtLine(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  return bytes.length <= maxBytes
    ? text
    : bytes.toString('utf8', 0, bytes.lastIndexOf('\n', maxBytes - 1) + 1);
}
