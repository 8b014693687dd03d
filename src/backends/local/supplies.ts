import { realpathSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from '../../support/cached-folder.js';
import { TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import type { SuppliedLayer } from '../backend.js';
import { machineOwner } from './user.js';

/** When twin is root, a supply that is closed to the machine's user is replaced by an open copy. */
export async function readableSupply(layer: SuppliedLayer): Promise<SuppliedLayer> {
  const hostPath = existing(layer.hostPath);
  if (machineOwner === null || layer.hostPath.startsWith(cachePath('supplies')) || isOpen(hostPath)) {
    return { ...layer, hostPath };
  }
  const { path } = await cachedFolder(`open-${keyOf(layer.key, hostPath)}`, (folder) =>
    cp(hostPath, join(folder, 'copy'), { recursive: true, verbatimSymlinks: true }),
  );
  return { ...layer, hostPath: join(path, 'copy') };
}

function isOpen(path: string): boolean {
  const { mode } = statSync(path);
  return (mode & 0o004) !== 0 && (mode & 0o100) >> 6 <= (mode & 0o001);
}

function existing(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (cause) {
    throw new TwinError('layer-missing', `${path} was removed while this run needed it`, {
      hint: 'Run the command again, and it is rebuilt.',
      cause,
    });
  }
}
