import { accessSync, constants, readdirSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { systemPath } from '../../../support/guest-paths.js';
import type { Launch } from '../protocol.js';
import { networkVariables } from './network.js';

/** Calls `start` under the command's umask and with the network's variables. */
export function launchWith<T>(launch: Launch, start: (launch: Launch) => T): T {
  const ownUmask = process.umask(launch.umask ?? 0o022);
  try {
    return start({ ...launch, env: { ...launch.env, ...networkVariables() } });
  } finally {
    process.umask(ownUmask);
  }
}

/** What a shell would say and exit with, when the command cannot start. */
export function obstacleTo({
  argv: [name = ''],
  cwd,
  env,
}: Launch): { text: string; exitCode: number } | null {
  if (!allows(cwd, 'isDirectory', constants.X_OK)) return { text: `${cwd}: no such folder`, exitCode: 127 };
  const folders = name.includes('/') ? [''] : (env.PATH?.split(':') ?? systemPath);
  const candidates = folders.map((folder) => resolve(cwd, folder, name));
  if (candidates.some((path) => allows(path, 'isFile', constants.X_OK))) return null;
  return candidates.some((path) => allows(path, 'isFile', constants.F_OK))
    ? { text: `${name}: permission denied`, exitCode: 126 }
    : { text: `${name}: command not found`, exitCode: 127 };
}

/** Kills a session's processes and their descendants, those in sessions of their own included. */
export function killTree(leader: number): void {
  signal(-leader, 'SIGSTOP');
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(relativesOf);
  const doomed = new Set([leader]);
  for (const ancestor of doomed) {
    for (const { pid, parent, session } of processes) {
      if (parent === ancestor || session === ancestor) doomed.add(pid);
    }
  }
  for (const pid of [-leader, ...doomed]) signal(pid, 'SIGKILL');
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // Already gone.
  }
}

function relativesOf(pid: string): { pid: number; parent: number; session: number }[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return [{ pid: Number(pid), parent: Number(parent), session: Number(session) }];
  } catch {
    return [];
  }
}

function allows(path: string, kind: 'isFile' | 'isDirectory', mode: number): boolean {
  try {
    accessSync(path, mode);
    return statSync(path)[kind]();
  } catch {
    return false;
  }
}
