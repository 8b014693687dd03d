import { realpath, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from '../cached-folder.js';
import { TwinError } from '../errors.js';
import { guestPaths } from '../guest-paths.js';
import { keyOf } from '../hash.js';
import { type CondaContext, createPrefix, platformOf } from './client.js';
import { relocate } from './relocate.js';

const FOLDER_NAME = /^[a-z0-9][\w.+-]{0,63}$/i;
const SPEC = /^\w[\w.-]{0,63}(?:(?:==?|>=)[\w.*+]{1,32}(?:=[\w.*]{1,32})?)?$/;
const UNUSED = ['share/doc', 'share/man', 'share/info', 'man', 'conda-meta/history'];

export interface CondaPackages {
  /** The folder under `/opt/twin`, such as `python-3.12.3`. */
  name: string;
  /** `name`, `name==version` or `name==version=build`. */
  specs: string[];
  /** Someone else chose the names, so no script of theirs may run as they install. */
  isUntrusted?: boolean;
  /** False leaves out what the packages depend on. */
  dependencies?: boolean;
  /** Folders of the prefix to leave out. */
  without?: string[];
}

export interface CondaPrefix {
  key: string;
  hostPath: string;
  guestPath: string;
  cached: boolean;
}

/** conda-forge packages as a folder whose programs are in `<guestPath>/bin`. Offline once cached. */
export async function condaPrefix(
  { name, specs, dependencies = true, without = [], isUntrusted = false }: CondaPackages,
  context: CondaContext,
): Promise<CondaPrefix> {
  const invalid = FOLDER_NAME.test(name) ? specs.find((spec) => !SPEC.test(spec)) : name;
  if (invalid !== undefined) {
    throw new TwinError('invalid-toolchain', `${JSON.stringify(invalid)} names no conda-forge package`);
  }
  const guestPath = `${guestPaths.supplies}/${name}`;
  const key = keyOf('conda-forge', platformOf(context), name, specs, dependencies, ...without);
  const { path, cached } = await cachedFolder(`${name}-${key.slice(0, 12)}`, async (folder) => {
    // Named so that it is longer than the guest's path, which must fit in its place in binary files.
    const prefix = join(await realpath(folder), 'prefix'.padEnd(guestPath.length, '_'));
    const scratch = join(folder, 'downloads');
    await createPrefix({ specs, dependencies, isUntrusted, prefix, scratch }, context);
    for (const unused of [scratch, ...[...UNUSED, ...without].map((part) => join(prefix, part))]) {
      await rm(unused, { recursive: true, force: true });
    }
    await relocate(prefix, guestPath);
    await rename(prefix, join(folder, 'prefix'));
  });
  return { key, hostPath: join(path, 'prefix'), guestPath, cached };
}
