import { access, constants, lstat, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { CAPSULE_FORMAT, capsuleTooLarge, MAX_CAPSULE_BYTES } from '../capsule/format.js';
import type { Capsule } from '../capsule/schema.js';
import { messageOf, TwinError, usageError } from '../support/errors.js';

export function serialiseCapsule(capsule: Capsule): string {
  return `${JSON.stringify(capsule, null, 2)}\n`;
}

export async function writeCapsule(path: string, capsule: Capsule): Promise<void> {
  const text = serialiseCapsule(capsule);
  if (Buffer.byteLength(text) > MAX_CAPSULE_BYTES) throw capsuleTooLarge('the new capsule');
  await checkDestination(path, capsule.origin);
  await writeFile(path, text).catch((cause) => {
    throw new TwinError('write-failed', `could not write ${path}: ${messageOf(cause)}`, {
      hint: 'Choose another file with --out.',
      cause,
    });
  });
}

/** The only file that a capture replaces is a capsule. */
export async function checkDestination(path: string, origin: Capsule['origin']): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (existing?.isDirectory()) throw usageError(`${path} is a folder`, 'Name a file for the capsule.');
  await access(existing ? path : `${dirname(path)}/`, constants.W_OK).catch(() => {
    throw usageError(
      `cannot write ${path}: its folder is missing or read-only`,
      'Name a file in a folder that you can write.',
    );
  });
  // A person may name a link, a pipe, /dev/stdout, or the empty file that mktemp made.
  const isShell = origin === 'shell';
  if (isShell && (!existing?.isFile() || existing.size === 0 || /^\/dev\/(?:std|fd\/)/.test(path))) return;
  if (!(await isFreeOrCapsule(isShell ? await realpath(path) : path))) {
    throw usageError(
      `${path} exists and is not a capsule, so twin will not overwrite it`,
      'Name another file, or remove that one first.',
    );
  }
}

async function isFreeOrCapsule(path: string): Promise<boolean> {
  const existing = await lstat(path).catch(() => null);
  if (!existing) return true;
  if (!existing.isFile() || existing.size > MAX_CAPSULE_BYTES) return false;
  try {
    const { twin, createdAt, command } = JSON.parse(new TextDecoder().decode(await readFile(path)));
    return twin === CAPSULE_FORMAT && typeof createdAt === 'string' && Array.isArray(command.argv);
  } catch {
    return false;
  }
}
