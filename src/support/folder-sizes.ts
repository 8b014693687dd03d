import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrorCode } from './errors.js';
import { readJson, writeJson } from './json-file.js';

const SIZES_FILE = '.twin-sizes.json';

type Sizes = [path: string, bytes: number][];

/** Notes the size of each file in a folder that will never change. */
export function recordSizes(folder: string): void {
  writeJson(join(folder, SIZES_FILE), sizesUnder(folder, ''));
}

/** False once a file is gone or cut short, as after a power cut, a cleaner or a broken copy. */
export function hasRecordedSizes(folder: string): boolean {
  try {
    const sizes = readJson<Sizes>(join(folder, SIZES_FILE));
    return sizes?.every(([path, bytes]) => lstatSync(`${folder}/${path}`).size === bytes) ?? false;
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR')) return false;
    throw error;
  }
}

function sizesUnder(root: string, folder: string): Sizes {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry): Sizes => {
    const path = folder + entry.name;
    return entry.isDirectory() ? sizesUnder(root, `${path}/`) : [[path, lstatSync(join(root, path)).size]];
  });
}
