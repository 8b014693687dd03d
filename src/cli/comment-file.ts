import { readFile, stat, writeFile } from 'node:fs/promises';
import { type Check, isVerdictComment, renderComment } from '../report/verdict-comment.js';
import { messageOf, usageError } from '../support/errors.js';

/** Run first: a path that cannot be written shows at once, and no earlier verdict outlives a failed run. */
export async function prepareCommentFile(path: string): Promise<void> {
  const isFile = (await stat(path).catch(() => null))?.isFile();
  const isStale = isFile && isVerdictComment(await readFile(path, 'utf8').catch(() => ''));
  await write(path, '', isStale ? 'w' : 'a');
}

export function writeCommentFile(
  path: string,
  check: Check,
  env: Record<string, string> = {},
): Promise<void> {
  const tokens = [process.env.GITHUB_TOKEN ?? '', process.env.SOLARI_API_KEY ?? ''];
  return write(path, renderComment([check], { tokens, values: Object.values(env) }));
}

async function write(path: string, text: string, flag = 'w'): Promise<void> {
  await writeFile(path, text, { flag }).catch((error) => {
    throw usageError(`cannot write the comment to ${path} (${messageOf(error)})`, 'Name another file.');
  });
}
