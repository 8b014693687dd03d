// Works out what a machine changed under /tmp.
//   changes.cjs mark      remembers /tmp as it is
//   changes.cjs quiet     ends the processes that commands left behind, so that /tmp holds still
//   changes.cjs removed   prints the paths that have gone since the mark, as JSON
//   changes.cjs pack      prints those that are new or changed, as a gzipped tar archive

import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { create } from 'tar';
import { statusOf } from '../../support/processes.js';
import { signal } from '../guest/inside/launch.js';

const markFile = '/opt/twin/mark.json';

const actions: Record<string, () => void> = { mark, quiet, removed, pack };
actions[process.argv[2] ?? '']?.();

function mark(): void {
  writeFileSync(markFile, JSON.stringify([...stateOf('/tmp')]));
}

/** Commands have sessions of their own. The agent's session and the first process's are the machine itself. */
function quiet(): void {
  const own = [1, process.ppid, process.pid].map(sessionOf);
  for (const pid of readdirSync('/proc').map(Number)) {
    if (pid && !own.includes(sessionOf(pid))) signal(pid, 'SIGKILL');
  }
}

function removed(): void {
  const now = stateOf('/tmp');
  const gone = [...marked().keys()].filter((path) => !now.has(path) && now.has(dirname(path)));
  process.stdout.write(JSON.stringify(gone));
}

function pack(): void {
  const before = marked();
  const changed = [...stateOf('/tmp')].filter(
    ([path, state]) => path === '/tmp' || before.get(path) !== state,
  );
  create(
    { cwd: '/', file: '/dev/stdout', sync: true, strict: true, noDirRecurse: true, gzip: { level: 1 } },
    changed.map(([path]) => path.slice(1)),
  );
}

function marked(): Map<string, string> {
  return new Map(JSON.parse(readFileSync(markFile, 'utf8')));
}

/** Each path's inode and change time, which no program can set back. Parents come first. */
function stateOf(path: string, states = new Map<string, string>()): Map<string, string> {
  const stats = lstatSync(path, { bigint: true });
  if (!stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) return states;
  states.set(path, `${stats.ino} ${stats.ctimeNs} ${stats.size}`);
  if (stats.isDirectory()) for (const name of readdirSync(path)) stateOf(`${path}/${name}`, states);
  return states;
}

function sessionOf(pid: number): string | undefined {
  return statusOf(pid)[3];
}
