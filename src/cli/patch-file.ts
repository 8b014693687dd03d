import { createReadStream } from 'node:fs';
import { MAX_PATCH_BYTES } from '../runs/option-limits.js';
import { messageOf, usageError } from '../support/errors.js';

/** A patch's bytes, untouched, since the files that it edits can be in any encoding. `-` is stdin. */
export async function readPatchFile(path: string): Promise<Buffer> {
  if (path === '-' && process.stdin.isTTY)
    throw usageError(
      '--patch - reads stdin, which is a terminal',
      'Pipe the diff in: git diff | twin verify …',
    );
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      bytes += chunk.length;
      // The engine refuses what is over the limit, so there is no need to read the rest.
      if (bytes > MAX_PATCH_BYTES) break;
    }
  } catch (error) {
    throw usageError(
      `cannot read the patch ${path} (${messageOf(error)})`,
      'Name a file that holds a unified diff.',
    );
  }
  return Buffer.concat(chunks);
}
