import { readFileSync, readlinkSync } from 'node:fs';
import { hasErrorCode } from './errors.js';

/** Names one process for good, where a bare id would be used again. */
export interface ProcessMark {
  pid: number;
  startTicks: string;
  boot: string;
  namespace: string;
}

export const thisBoot = readProcFile('/proc/sys/kernel/random/boot_id').trim();
const ownNamespace = thisBoot && readlinkSync('/proc/self/ns/pid');

export function markOf(pid: number): ProcessMark {
  return { pid, startTicks: statusOf(pid)[19] ?? 'gone', boot: thisBoot, namespace: ownNamespace };
}

/** A process of another container that shares the cache cannot be seen from here. */
export function isHidden(mark: ProcessMark): boolean {
  return mark.boot === thisBoot && mark.namespace !== ownNamespace;
}

export function isRunning(mark: ProcessMark): boolean {
  if (mark.boot !== thisBoot || isHidden(mark)) return false;
  const status = statusOf(mark.pid);
  return status[19] === mark.startTicks && status[0] !== 'Z' && status[0] !== 'X';
}

export function kill(mark: ProcessMark): void {
  try {
    if (isRunning(mark)) process.kill(mark.pid, 'SIGKILL');
  } catch (error) {
    if (!hasErrorCode(error, 'ESRCH')) throw error;
  }
}

/** A child's limit can be lowered from this, never raised. */
export function ownProcessLimit(): number {
  return Number(
    /^Max processes +(\d+)/m.exec(readProcFile('/proc/self/limits'))?.[1] ?? Number.POSITIVE_INFINITY,
  );
}

/** The fields of a process's `stat` that follow its name, so field 3 comes first. */
export function statusOf(pid: number | string, proc = '/proc'): string[] {
  const stat = readProcFile(`${proc}/${pid}/stat`);
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** Empty once the process is gone. */
export function readProcFile(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}
