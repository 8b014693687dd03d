import { execFile, spawn } from 'node:child_process';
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

/**
 * Empties a folder, removes one or flushes a new layer to the disk. A process of its own
 * does it a moment later, or as twin exits, so that no run waits for it.
 */
export function tidyLater(task: 'empty' | 'remove' | 'sync', path: string): void {
  if (tasks.size === 0) {
    setTimeout(tidyNow, delayMs).unref();
    process.once('exit', tidyNow);
  }
  tasks.add(`${task}:${path}`);
}

function tidyNow(): void {
  process.off('exit', tidyNow);
  spawn('/bin/sh', ['-c', script, 'twin-tidy', ...tasks], { env, cwd: '/', stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
  tasks.clear();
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
