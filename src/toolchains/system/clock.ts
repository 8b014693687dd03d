import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../support/errors.js';
import { sha256 } from '../../support/hash.js';
import { supplyCondaPackages } from '../conda/layer.js';
import type { ToolchainContext } from '../toolchain.js';
import { realSleepLibrary } from './real-sleep.js';
import { type SystemSupply, supplyFolder } from './supply.js';

const LIBRARY = 'faketime/libfaketime.so.1';

/** libfaketime, which `clockEnv` then sets. It moves the clock of any program that asks the C library. */
export async function provideClock(context: ToolchainContext): Promise<SystemSupply> {
  try {
    // The first library to define a function wins.
    const libraries = {
      'real-sleep.so': realSleepLibrary(context.system.arch),
      'libfaketime.so.1': await readFile(await findLibfaketime(context)),
    };
    const layer = await supplyFolder('clock', Object.values(libraries).map(sha256), async (folder) => {
      for (const [name, bytes] of Object.entries(libraries)) await writeFile(join(folder, name), bytes);
    });
    const env = {
      LD_PRELOAD: Object.keys(libraries)
        .map((name) => `${layer.guestPath}/${name}`)
        .join(':'),
      // With a moved monotonic clock, timed waits in Python and Java never end.
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      // With this workaround of libfaketime's on, they end at once in Java.
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
    };
    return { layers: [layer], env, notes: [] };
  } catch (error) {
    context.signal?.throwIfAborted();
    const note = `twin cannot set the clock (${messageOf(error).split('\n')[0]}). Install libfaketime, or micromamba.`;
    return { layers: [], env: {}, notes: [note] };
  }
}

/** Makes the clock read `startAt` now, and run on. An offset is the same for every process and time zone. */
export function clockEnv(startAt: Date): Record<string, string> {
  const seconds = Math.ceil((startAt.getTime() - Date.now()) / 1000);
  return { FAKETIME: seconds < 0 ? String(seconds) : `+${seconds}` };
}

async function findLibfaketime(context: ToolchainContext): Promise<string> {
  const { arch, runsHostPrograms } = context.system;
  const folders = [`lib/${arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`, 'lib64', 'lib', 'local/lib'];
  const installed = folders.map((folder) => join('/usr', folder, LIBRARY)).find(existsSync);
  if (runsHostPrograms && installed) return installed;
  const packages = { name: 'libfaketime', specs: ['libfaketime'], dependencies: false };
  return join((await supplyCondaPackages(packages, context)).layer.hostPath, 'lib', LIBRARY);
}
