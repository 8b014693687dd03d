import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, posix } from 'node:path';
import { Readable } from 'node:stream';
import { TwinError } from '../../support/errors.js';
import type { SuppliedLayer } from '../backend.js';
import { asPlainEntry } from '../guest/plain-entry.js';

/** A machine's root has no right to write to another user's files, so a supply with this owner is read-only. */
const owner = 1;

/** A supplied layer as a tar archive to unpack at `/`. */
export async function supplyArchive({ hostPath, guestPath }: SuppliedLayer): Promise<Readable> {
  if (!existsSync(hostPath)) throw layerMissing(hostPath);
  const { create } = await import('tar');
  const source = realpathSync(hostPath);
  const isFolder = statSync(source).isDirectory();
  const archive = create(
    {
      cwd: isFolder ? source : dirname(source),
      prefix: (isFolder ? guestPath : posix.dirname(guestPath)).slice(1),
      strict: true,
      filter: asPlainEntry,
      onWriteEntry(entry) {
        if (!isFolder) entry.path = posix.basename(guestPath);
        if (!entry.stat) return;
        // Windows does not know which files are programs.
        const runs = process.platform === 'win32' || entry.type === 'Directory' || entry.stat.mode & 0o100;
        const mode = (entry.stat.mode & ~0o7777) | (runs ? 0o755 : 0o644);
        Object.assign(entry.stat, { mode, uid: owner, gid: owner });
      },
    },
    [isFolder ? '.' : basename(source)],
  );
  return Readable.from(archive, { objectMode: false });
}

export function layerMissing(name: string): TwinError {
  return new TwinError('layer-missing', `${name} was removed while this run needed it`, {
    hint: 'Run the command again, and it is rebuilt.',
  });
}
