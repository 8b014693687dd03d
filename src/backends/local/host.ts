import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { systemPath } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';
import { readProcFile } from '../../support/processes.js';
import type { GuestSystem } from '../backend.js';
import { cpusIn } from '../cpu-list.js';
import { megabyte } from '../limits.js';
import { isBubblewrapConfined, noSandbox, UNLOAD_PROFILE } from './cure.js';
import { machineOwner } from './user.js';

const memoryForEachMachine = 1024 * megabyte;

export function describeHost(): GuestSystem {
  const { platform, arch } = process;
  if (platform !== 'linux' || (arch !== 'x64' && arch !== 'arm64')) {
    throw noSandbox(
      `it needs Linux on x64 or arm64, and this is ${platform} on ${arch}`,
      'Run twin on Linux.',
    );
  }
  const release = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : '';
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}="?([^"\n]*)`, 'm').exec(release)?.[1];
  const description = [field('NAME') ?? 'Linux', field('VERSION_ID') ?? []].flat().join(' ');
  const cpus = availableParallelism();
  return {
    id: keyOf('local', description, arch, machineOwner),
    arch,
    description,
    cpus,
    // One more than the cores, so that three attempts on two leave none idle.
    capacity: Math.max(
      1,
      Math.min(cpus + Math.min(1, cpus - 1), Math.floor(totalmem() / memoryForEachMachine)),
    ),
    runsHostPrograms: true,
    caveats: isBubblewrapConfined()
      ? [
          `AppArmor confines bubblewrap, so twin-unprivileged fails, refused hosts go unnamed, and a reporter's user and listing order are not copied. ${UNLOAD_PROFILE}`,
        ]
      : [],
  };
}

/** Folders that a project fills are passed over: whatever is found here runs outside any sandbox. */
export function findBubblewrap(): string {
  const folders = [...(process.env.PATH?.split(delimiter) ?? []), ...systemPath];
  const found = folders
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'))
    .map((folder) => join(folder, 'bwrap'))
    .find((path) => existsSync(path));
  if (found) return found;
  throw noSandbox(
    'bubblewrap is not installed',
    'Install it: `sudo apt-get install bubblewrap`, or `dnf`, `pacman` or `zypper` likewise.',
  );
}

export function someCpus(count: number | undefined): string | undefined {
  return count ? cpusIn(readProcFile('/proc/self/status'), count) : undefined;
}
