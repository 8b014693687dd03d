import { readdir } from 'node:fs/promises';
import { isAbsolute, join, posix, relative, sep } from 'node:path';
import type { ProjectFiles } from '../../ecosystem.js';
import { readText } from '../../host.js';

const REQUIREMENTS_FOLDERS = ['.', 'requirements', 'reqs', 'test', 'tests'];

/** The reporter's files, listing only these folders and those in them that may hold requirements. */
export async function hostFiles(root: string, folders: string[]): Promise<ProjectFiles> {
  const listings = folders
    .flatMap((folder) => REQUIREMENTS_FOLDERS.map((inner) => posix.join(folder, inner)))
    .map(async (folder) => (await namesIn(join(root, folder))).map((name) => posix.join(folder, name)));
  const paths = (await Promise.all(listings)).flat();
  return { paths, has: (path) => paths.includes(path), read: (path) => readText(join(root, path)) };
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

/** A host path from the repository root, with forward slashes. Undefined outside the repository. */
export function fromRoot(root: string, path: string): string | undefined {
  const parts = relative(root, path).split(sep);
  return parts[0] === '..' || isAbsolute(parts.join(sep)) ? undefined : parts.join('/') || '.';
}
