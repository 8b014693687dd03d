import { statfsSync } from 'node:fs';
import { listFolder } from '../../support/json-file.js';
import { isRunning, kill, type ProcessMark, readProcFile, statusOf } from '../../support/processes.js';
import type { Limit } from '../guest/protocol.js';
import { type Limits, megabyte } from '../limits.js';
import { folderBytes } from './tidy.js';

const tickMs = 200;
const ticksToComply = 15;
/** With less than this free, writes may have failed. */
const fullDiskBytes = 16 * megabyte;

/** Holds one machine to its limits from outside, with no need for root or a control group. */
export class Watchdog {
  /** The machine's own /proc: it has no right to unmount or cover it. */
  private proc = '';
  private timer: NodeJS.Timeout | undefined;
  private ticksOver = 0;
  private diskOver = false;
  private measuring = false;
  /** The disk's free space at which the machine could have reached its limit. */
  private measureBelow: number;
  private diskBytes = 0;
  /** Never all that is free: the host needs some. */
  private readonly diskLimit: number;

  constructor(
    private readonly upper: string,
    private readonly limits: Limits,
  ) {
    const free = freeBytes(upper);
    this.diskLimit = Math.min(limits.diskBytes, free * 0.9);
    this.measureBelow = free - this.diskLimit;
  }

  /** `enforce` asks the agent to end what runs. If the machine stays over a limit, it is killed. */
  watch(init: ProcessMark, enforce: (limit: Limit) => void): void {
    this.proc = `/proc/${init.pid}/root/proc`;
    this.timer = setInterval(() => {
      if (!isRunning(init)) return this.stop();
      this.measureDisk();
      const limit = this.diskOver ? 'disk' : this.overLimit();
      this.diskOver = false;
      this.ticksOver = limit ? this.ticksOver + 1 : 0;
      if (limit) enforce(limit);
      if (this.ticksOver > ticksToComply || this.diskBytes > this.diskLimit * 2 + 1024 * megabyte) kill(init);
    }, tickMs).unref();
  }

  stop(): void {
    clearInterval(this.timer);
  }

  limitReached(): Limit | undefined {
    return isDiskFull(this.upper) ? 'disk' : this.overLimit();
  }

  private overLimit(): Limit | undefined {
    const pids = this.pids();
    if (pids.length >= this.limits.processes) return 'processes';
    const statuses = pids.map((pid) => statusOf(pid, this.proc));
    if (sum(statuses.map((status) => Number(status[17]))) >= this.limits.processes) return 'processes';
    // Resident pages are quick to read, but count shared ones many times and may be 4 to 64 KB.
    if (sum(statuses.map((status) => Number(status[21]))) * 64 * 1024 < this.limits.memoryBytes)
      return undefined;
    const resident = pids.map((pid) =>
      this.kilobytes(pid, 'status', /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm),
    );
    if (sum(resident) * 1024 < this.limits.memoryBytes) return undefined;
    const shares = pids.map(
      (pid, at) =>
        this.kilobytes(pid, 'smaps_rollup', /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)/gm) ||
        (resident[at] ?? 0),
    );
    return sum(shares) * 1024 < this.limits.memoryBytes ? undefined : 'memory';
  }

  /** Walking the machine's files is slow, so it waits until the disk has lost enough space to matter. */
  private async measureDisk(): Promise<void> {
    const free = freeBytes(this.upper);
    this.measureBelow = Math.max(this.measureBelow, free - Math.max(0, this.diskLimit - this.diskBytes));
    if (this.measuring || free >= this.measureBelow) return;
    this.measuring = true;
    const before = this.diskBytes;
    this.diskBytes = await folderBytes(this.upper);
    this.diskOver = this.diskBytes > this.diskLimit && this.diskBytes > before;
    this.measureBelow = free - Math.max(megabyte, this.diskLimit - this.diskBytes);
    this.measuring = false;
  }

  private kilobytes(pid: string, file: string, fields: RegExp): number {
    return sum(
      [...readProcFile(`${this.proc}/${pid}/${file}`).matchAll(fields)].map((match) => Number(match[1])),
    );
  }

  private pids(): string[] {
    try {
      return listFolder(this.proc).filter((name) => /^\d+$/.test(name));
    } catch {
      return [];
    }
  }
}

export function isDiskFull(path: string): boolean {
  return freeBytes(path) < fullDiskBytes;
}

function freeBytes(path: string): number {
  try {
    const { bavail, bsize } = statfsSync(path);
    return bavail * bsize;
  } catch {
    return Number.MAX_SAFE_INTEGER;
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + (number || 0), 0);
}
