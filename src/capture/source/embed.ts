import { isUtf8 } from 'node:buffer';
import { lstat, open, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isRepositoryFile } from '../../capsule/paths.js';
import type { EmbeddedFile } from '../../capsule/schema.js';
import type { Redactor } from '../../redaction/index.js';
import { usageError } from '../../support/errors.js';
import { type Project, pathInProject } from './project.js';

const MAX_INCLUDED_BYTES = 2 * 1024 * 1024;
// As much as git reads to tell text from binary.
const HEAD_BYTES = 8000;

/** The files that the reporter chose, by paths from `cwd`. */
export async function embedIncluded(
  project: Project,
  names: string[],
  redactor: Redactor,
): Promise<EmbeddedFile[]> {
  const files = new Map<string, EmbeddedFile>();
  let bytes = 0;
  for (const name of names) {
    const given = resolve(project.cwd, name);
    const found = await stat(given).catch(() => null);
    if (!found?.isFile())
      throw usageError(`--include-file ${name}: no such file`, 'Name each file on its own.');
    const fromRoot = (path: string): string => pathInProject(project.root, path);
    const path = fromRoot(join(await realpath(dirname(given)), basename(given)));
    if (![path, fromRoot(await realpath(given))].every(isRepositoryFile)) {
      throw usageError(`--include-file ${name} is outside the repository`, 'Copy it into the project first.');
    }
    bytes += found.size;
    if (bytes > MAX_INCLUDED_BYTES) {
      throw usageError(
        `--include-file ${name} takes the included files over 2 MB`,
        'Commit and push it instead.',
      );
    }
    files.set(path, await embedFile(project.root, path, redactor));
  }
  return [...files.values()];
}

/** Text passes the secret rules and keeps its encoding. */
export async function embedFile(root: string, path: string, redactor: Redactor): Promise<EmbeddedFile> {
  const [original, { mode }] = await Promise.all([readFile(join(root, path)), stat(join(root, path))]);
  const charset = charsetOf(original);
  const text = charset && original.toString(charset);
  const clean = text && redactor.text(text, path);
  const bytes = charset && clean && clean !== text ? Buffer.from(clean, charset) : original;
  const encoding = charset === 'utf8' ? 'utf8' : 'base64';
  return {
    path,
    encoding,
    content: bytes.toString(encoding),
    ...((mode & 0o100) !== 0 && { executable: true }),
    ...(bytes !== original && { redacted: true }),
  };
}

/** The start of a regular file, or null for anything else. */
export async function readHead(root: string, path: string): Promise<{ head: Buffer; size: number } | null> {
  const found = await lstat(join(root, path)).catch(() => null);
  const file = found?.isFile() ? await open(join(root, path)).catch(() => null) : null;
  if (!found || !file) return null;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES)).finally(() => file.close());
  return { head: buffer.subarray(0, bytesRead), size: found.size };
}

/** An earlier capture's file is no part of the project. */
export function startsLikeCapsule(head: Buffer): boolean {
  return /^\s*\{\s*"twin":\s*\d+,\s*"createdAt"/.test(head.toString('utf8', 0, 100));
}

// Latin-1 maps each byte to one character and back, so it serves for any 8-bit text.
function charsetOf(bytes: Buffer): BufferEncoding | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf16le';
  if (bytes.includes(0)) return null;
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}
