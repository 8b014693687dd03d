import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { systemPath } from '../../support/guest-paths.js';

const delayMs = 1000;
const env = { PATH: systemPath.join(':') };

// Neither chmod -R nor rm -r follows a link that a machine left.
const script = `
remove() { rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }; }
for task; do
  path=\${task#*:}
  case $task in
    empty:*) for each in "$path"/*; do remove "$each"; done ;;
    remove:*) remove "$path" ;;
    sync:*) remove "$path/work"; sync -f "$path" && true > "$path/synced" ;;
  esac
done`;

const tasks = new Set<string>();
let scheduled = false;

/**
 * Empties a folder, removes one or flushes a new layer to the disk. A process of its own
 * does it a moment later, or as twin exits, so that no run waits for it.
 */
export function tidyLater(task: 'empty' | 'remove' | 'sync', path: string): void {
  if (!scheduled) {
    setTimeout(startTasks, delayMs).unref();
    process.once('exit', startTasks);
  }
  scheduled = true;
  tasks.add(`${task}:${path}`);
}

/** For when the user is told that something is gone. */
export async function emptyNow(path: string): Promise<void> {
  tasks.delete(`empty:${path}`);
  await once(start([`empty:${path}`]), 'exit');
}

function startTasks(): void {
  scheduled = false;
  process.off('exit', startTasks);
  // In this order, so that nothing waits behind a flush.
  if (tasks.size > 0)
    start([...tasks].sort())
      .on('error', () => {})
      .unref();
  tasks.clear();
}

function start(list: string[]): ChildProcess {
  return spawn('/bin/sh', ['-c', script, 'twin-tidy', ...list], {
    env,
    cwd: '/',
    stdio: 'ignore',
    detached: true,
  });
}

/** What a folder takes on the disk. Links are not followed. */
export function folderBytes(path: string): Promise<number> {
  return new Promise((resolve) => {
    // du still prints a total when files vanish under it.
    execFile('du', ['-sk', '--', path], { env }, (_error, stdout) =>
      resolve((Number.parseInt(stdout, 10) || 0) * 1024),
    );
  });
}
