import { totalmem } from 'node:os';
import { setting } from '../support/setting.js';

export const megabyte = 1024 * 1024;

/** What one machine may use. */
export interface Limits {
  memoryBytes: number;
  /** Threads count as processes. */
  processes: number;
  diskBytes: number;
  /** For each command. */
  outputBytes: number;
}

/** `hostMemory` is that of the computer that runs the machine. */
export function machineLimits(
  hostMemory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
): Limits {
  return {
    memoryBytes: setting('TWIN_MAX_MEMORY_MB', Math.floor((hostMemory * 0.5) / megabyte)) * megabyte,
    processes: setting('TWIN_MAX_PROCESSES', 4096),
    diskBytes: setting('TWIN_MAX_DISK_MB', 20 * 1024) * megabyte,
    outputBytes: setting('TWIN_MAX_OUTPUT_MB', 512) * megabyte,
  };
}
