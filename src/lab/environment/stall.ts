import { setTimeout as sleep } from 'node:timers/promises';
import type { Command, CommandResult, Machine } from '../../backends/backend.js';
import { Collector } from '../../support/collector.js';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { stallSeconds } from '../../support/setting.js';

const SAMPLES = 4;
/** Half a percent of a CPU. A program that only waits still runs its timers. */
const IDLE_TICKS_PER_SECOND = 0.5;
/** A waiting connection still sends keep-alive probes, which are headers alone. */
const HEADER_BYTES = 90;
const MAX_SAMPLE_CHARACTERS = 4_000_000;

// The sampler's parent is twin's agent, whose time is not the command's.
const SAMPLE_SCRIPT = `for each in /proc/[0-9]*; do
  case \${each#/proc/} in $$ | $PPID) ;; *) read -r stat < "$each/stat" && echo "cpu \${stat##*) }" ;; esac
done
cat /proc/net/dev /proc/net/tcp /proc/net/tcp6`;

export interface WatchedResult extends CommandResult {
  /** It was ended after waiting so long for a server. */
  stalledSeconds?: number;
}

interface Activity {
  cpuTicks: number;
  networkBytes: number;
  packets: number;
  isConnected: boolean;
}

/**
 * Runs a command, and ends it once it has done nothing but hold a connection open. Package managers
 * wait for a silent registry for many minutes or for ever, and then try again.
 */
export async function runUnlessStalled(machine: Machine, command: Command): Promise<WatchedResult> {
  const seconds = stallSeconds();
  const started = performance.now();
  const watch = new AbortController();
  untilStalled(machine, seconds, watch.signal).then(
    () => watch.abort(),
    // The command's own result tells of a machine that is lost.
    () => {},
  );
  try {
    return await machine.run({ ...command, signal: watch.signal });
  } catch (error) {
    if (!watch.signal.aborted) throw error;
    const durationMs = performance.now() - started;
    return { exitCode: null, signal: 'SIGKILL', timedOut: true, durationMs, stalledSeconds: seconds };
  } finally {
    watch.abort();
  }
}

async function untilStalled(machine: Machine, seconds: number, signal: AbortSignal): Promise<void> {
  const interval = seconds / SAMPLES;
  let before: Activity | undefined;
  for (let still = 0; still < SAMPLES; ) {
    await sleep(interval * 1000, undefined, { signal });
    const now = await activityOn(machine);
    const isWaiting =
      now.isConnected &&
      before !== undefined &&
      now.networkBytes - before.networkBytes <= (now.packets - before.packets) * HEADER_BYTES &&
      Math.abs(now.cpuTicks - before.cpuTicks) <= Math.ceil(interval * IDLE_TICKS_PER_SECOND);
    still = isWaiting ? still + 1 : 0;
    before = now;
  }
}

async function activityOn(machine: Machine): Promise<Activity> {
  const sample = new Collector(MAX_SAMPLE_CHARACTERS);
  await machine.run({
    argv: ['sh', '-c', SAMPLE_SCRIPT],
    cwd: guestPaths.home,
    env: { PATH: systemPath.join(':') },
    timeoutMs: 60_000,
    onOutput: sample.add,
  });
  const rows = sample
    .text()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const devices = rows.filter(([name = '']) => /^[a-z].*:$/.test(name));
  const sum = (fields: string[]): number => fields.reduce((total, field) => total + (Number(field) || 0), 0);
  return {
    // Its own user and system time, and its children's.
    cpuTicks: sum(rows.flatMap((row) => (row[0] === 'cpu' ? row.slice(12, 16) : []))),
    networkBytes: sum(devices.flatMap((row) => row.slice(1, 2))),
    packets: sum(devices.flatMap((row) => row.slice(2, 3))),
    isConnected: rows.some(([slot = '', , , state]) => /^\d+:$/.test(slot) && state === '01'),
  };
}
