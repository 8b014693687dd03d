import { posix } from 'node:path';
import { isInstallFile, projectNames } from '../ecosystems/files.js';
import type { Tree } from './tree.js';

const IN_ANY_PROJECT = /^(\.|readme|licen[cs]e|changelog|contributing|makefile|\w+config\.json)/i;

/** Whether two trees with no known common history are of one project: by name, and by shared files. */
export async function looksLikeSameProject(one: Tree, other: Tree): Promise<boolean> {
  const ownFiles = one.paths.filter(
    (path) => !IN_ANY_PROJECT.test(posix.basename(path)) && !isInstallFile(path),
  );
  const share = (test: (path: string) => boolean): number =>
    ownFiles.filter(test).length / (ownFiles.length || 1);
  const contents = new Set([...other.entries.values()].map((entry) => entry.id));
  if (share((path) => contents.has(one.entries.get(path)?.id ?? '')) >= 0.5) return true;
  const samePaths = share((path) => other.has(path));
  for (const [file, pattern] of projectNames) {
    const [mine, theirs] = await Promise.all(
      [one, other].map(async (tree) => pattern.exec((await tree.read(file)) ?? '')?.[1]),
    );
    if (mine && theirs) return mine === theirs && (samePaths > 0 || ownFiles.length === 0);
  }
  return samePaths > 0.5;
}
