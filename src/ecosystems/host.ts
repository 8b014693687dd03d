// What the probes share: the reporter's command and files.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { sha256 } from '../support/hash.js';
import { allWords } from '../support/shell-words.js';
import type { CommandLine } from './builds/usage.js';
import type { HostProject, Probe, ProjectFiles } from './ecosystem.js';
import { programName } from './paths.js';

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

interface Versioned {
  name: string;
  kind: 'runtimes' | 'tools';
  /** Programs in the command, or files in the project, that show that it is used. */
  programs: string[];
  files: string[];
}

/** What `<name> --version` says, where the project or the command uses that program. */
export async function probeVersion(
  host: HostProject,
  { name, kind, programs, files }: Versioned,
): Promise<Partial<Probe> | null> {
  const isUsed =
    host.argv.flatMap((word) => allWords(word)).some((word) => programs.includes(programName(word))) ||
    files.some((file) => [host.root, host.cwd].some((folder) => existsSync(join(folder, file))));
  const version = isUsed && versionIn(await host.run([name, '--version']));
  return version ? { [kind]: { [name]: version } } : null;
}

/** A packager's own version may come first, in brackets. */
export function versionIn(output: string | null): string | undefined {
  return /\d+(\.\d+)+/.exec((output ?? '').slice(0, 200).replace(/\([^)]*\)/g, ''))?.[0];
}
