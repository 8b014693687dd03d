import { totalmem } from 'node:os';
import { usageError } from '../support/errors.js';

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

export function setting(name: string, fallback: number): number {
  const text = process.env[name];
  if (!text) return fallback;
  if (!/^[1-9]\d{0,8}$/.test(text)) {
    throw usageError(`${name} is "${text}", which is not a whole number above 0`, 'Correct it or unset it.');
  }
  return Number(text);
}
