import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { printable } from '../../support/printable.js';
import type { GuestConnection } from '../guest/connection.js';
import { runtimeFolder } from '../guest/protocol.js';
import { exitOf } from '../guest/run.js';
import { machineLimits, megabyte } from '../limits.js';

const patienceMs = 15 * 60_000;

/** Remembers `/tmp` as it is, for the two functions below. */
export async function markFiles(connection: GuestConnection): Promise<void> {
  await text(outputOf(connection, 'mark', megabyte));
}

export async function removedFiles(connection: GuestConnection): Promise<string[]> {
  const listing = await text(outputOf(connection, 'removed', 64 * megabyte));
  try {
    return [...JSON.parse(listing)].map(String);
  } catch {
    throw connection.lost('it broke the protocol');
  }
}

/** A gzipped tar archive, named from `/`. */
export function changedFiles(connection: GuestConnection): Readable {
  return outputOf(connection, 'pack', machineLimits().diskBytes);
}

/** Ends what commands left running, so that a layer holds no half-written file. */
export async function endLeftovers(connection: GuestConnection): Promise<void> {
  await text(outputOf(connection, 'quiet', megabyte));
}

/** The stream ends only if the program succeeded. */
function outputOf(connection: GuestConnection, action: string, maxBytes: number): Readable {
  const errors = connection.open({ op: 'stderr' });
  const argv = [guestPaths.node, `${runtimeFolder}/changes.cjs`, action];
  const launch = { argv, cwd: '/', env: {}, hasInput: false, stderrChannel: errors.id };
  const channel = connection.open({ op: 'run', ...launch });
  const timer = setTimeout(() => connection.disconnect('it did not answer'), patienceMs);
  const output = new PassThrough().once('close', () => {
    clearTimeout(timer);
    channel.destroy();
    errors.destroy();
  });
  const fail = (why: string): void => {
    const message = `machine ${connection.id} could not save its files: ${printable(why)}`;
    output.destroy(new TwinError('machine-error', message));
  };
  let complaint = '';
  let bytes = 0;
  errors.on('data', (chunk) => {
    complaint = (complaint + chunk).slice(-4000);
  });
  channel.pipe(output, { end: false });
  channel.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > maxBytes) fail('they are past its limit on disk');
  });
  connection.answerTo(channel).then(
    (result) => {
      if (exitOf(result)?.exitCode === 0) output.end();
      else fail(/^\w*Error: .*/m.exec(complaint)?.[0] ?? 'the program that packs them was killed');
    },
    (error) => output.destroy(error),
  );
  return output;
}
