import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import { systemPath } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { SuppliedLayer } from '../backend.js';
import { layerMissing } from './supply-archive.js';

/**
 * Shell text that reads the kit's files from standard input, for a system with no tar. It prints one byte
 * after each file, and nothing is sent before that byte, because `head` may read more than it keeps.
 */
export function receiveScript(files: SuppliedLayer[]): string {
  const missing = files.find(({ hostPath }) => !existsSync(hostPath));
  if (missing) throw layerMissing(missing.hostPath);
  const paths = files.map(({ guestPath }) => guestPath);
  return [
    `export PATH=${systemPath.join(':')}`,
    shellCommand(['mkdir', '-p', ...new Set(paths.map((path) => posix.dirname(path)))]),
    ...files.flatMap(({ hostPath, guestPath }) => [
      `head -c ${statSync(hostPath).size} > ${shellWord(`${guestPath}.part`)}`,
      'printf .',
    ]),
    `for file in ${shellCommand(paths)}; do chmod 755 "$file.part"; mv -f "$file.part" "$file"; done`,
  ].join('\n');
}

/** The other end of `receiveScript`. Rejects if the stream closes first. */
export async function sendFiles(stream: Duplex, files: SuppliedLayer[]): Promise<void> {
  const closed = new AbortController();
  const { signal } = closed;
  for (const event of ['end', 'close']) stream.once(event, () => closed.abort());
  for (const { hostPath } of files) {
    await Promise.all([once(stream, 'data', { signal }), send(hostPath, stream, signal)]);
  }
}

async function send(path: string, stream: Duplex, signal: AbortSignal): Promise<void> {
  for await (const chunk of createReadStream(path, { highWaterMark: 256 * 1024 })) {
    if (!stream.write(chunk)) await once(stream, 'drain', { signal });
  }
}
