import { openSync, readFileSync } from 'node:fs';
import { listFolder } from './json-file.js';

type Stdio = ('pipe' | 'ignore' | number)[];

const closeOnExec = 0o2000000;

let inherited: number[] | undefined;
let devNull: number | undefined;

/**
 * `stdio` for a child that must get nothing else. Node passes on the high descriptors that it was itself
 * started with, such as a shell's `exec 200<folder`, so each of those is replaced by `/dev/null`.
 */
export function onlyStdio(stdio: Stdio): Stdio {
  inherited ??= listFolder('/proc/self/fd').map(Number).filter(survivesExec);
  const length = Math.max(stdio.length - 1, ...inherited) + 1;
  return Array.from({ length }, (_, fd) => {
    const wanted = stdio[fd] ?? 'ignore';
    if (wanted !== 'ignore' || !inherited?.includes(fd)) return wanted;
    devNull ??= openSync('/dev/null', 'r');
    return devNull;
  });
}

function survivesExec(fd: number): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1'))?.[1] ?? '0';
    return fd > 2 && (Number.parseInt(flags, 8) & closeOnExec) === 0;
  } catch {
    // The descriptor that listed the folder.
    return false;
  }
}
