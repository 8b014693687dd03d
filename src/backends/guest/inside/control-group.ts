import { readFileSync, statfsSync } from 'node:fs';
import type { Exit, Limit } from '../protocol.js';

/** In a container the kernel enforces the limits, and only counts it. The answer names one met since this call. */
export function watchLimits(): (exit: Exit) => Limit | undefined {
  const before = counts();
  return ({ exitCode }) => {
    const now = counts();
    const met = (['memory', 'processes'] as const).find((limit) => now[limit] > before[limit]);
    return met ?? (exitCode !== 0 && isDiskFull() ? 'disk' : undefined);
  };
}

/** A file of the machine's own control group, of version 2 or 1. Empty where there is none. */
export function readControlFile(controller: string, name: string, nameInVersion1 = name): string {
  for (const path of [name, `${controller}/${nameInVersion1}`]) {
    try {
      return readFileSync(`/sys/fs/cgroup/${path}`, 'utf8');
    } catch {
      // It is of the other version.
    }
  }
  return '';
}

function isDiskFull(): boolean {
  const { bavail, bsize } = statfsSync('/tmp');
  return bavail * bsize < 1024 * 1024;
}

function counts(): { memory: number; processes: number } {
  const memory = /^oom_kill (\d+)/m.exec(readControlFile('memory', 'memory.events', 'memory.oom_control'));
  const processes = /^max (\d+)/m.exec(readControlFile('pids', 'pids.events'));
  return { memory: Number(memory?.[1] ?? 0), processes: Number(processes?.[1] ?? 0) };
}
