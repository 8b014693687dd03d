// What the probes share: the reporter's command and files.
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { sha256 } from '../support/hash.js';
import type { CommandLine } from './builds/usage.js';
import type { HostProject, ProjectFiles } from './ecosystem.js';

const LISTED_DEPTH = 3;

export function commandOf(host: HostProject): CommandLine {
  return { argv: host.argv, cwd: relative(host.root, host.cwd).split(sep).join('/') || '.' };
}

/** The reporter's files, ignored ones too. Only the top few folders are listed, and only on demand. */
export function filesOf(host: HostProject): ProjectFiles {
  return {
    get paths() {
      return listFiles(host.root, '.', LISTED_DEPTH);
    },
    has: (path) => isFile(join(host.root, path)),
    read: (path) => readText(join(host.root, path)),
  };
}

export function readText(path: string): Promise<string | null> {
  return readFile(path).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => null,
  );
}

export async function lockfileOf(
  host: HostProject,
  path: string,
): Promise<{ lockfile: string | null; lockfileSha256: string | null }> {
  const bytes = await readFile(join(host.root, path)).catch(() => null);
  return { lockfile: bytes && path, lockfileSha256: bytes && sha256(bytes) };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function listFiles(root: string, folder: string, depth: number): string[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) return [path];
      return depth > 0 && !/^(?:\.|node_modules$|target$)/.test(entry.name)
        ? listFiles(root, path, depth - 1)
        : [];
    });
  } catch {
    return [];
  }
}
