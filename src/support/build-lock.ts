import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasErrorCode } from './errors.js';
import { cachePath } from './home.js';

const STALE_MS = 10_000;
const POLL_MS = 100;

/**
 * Lets one process at a time build the thing of that name. The lock only saves work: builds appear
 * atomically, so a lost lock does no harm, and one that a killed process left expires.
 */
export async function withBuildLock<T>(
  name: string,
  build: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { default: lockfile } = await import('proper-lockfile');
  const options = { realpath: false, stale: STALE_MS, onCompromised: () => {} };
  for (;;) {
    await mkdir(cachePath('building'), { recursive: true });
    const release = await lockfile.lock(cachePath('building', name), options).catch((error) => {
      // ENOENT: another process that also found the lock expired has removed ours.
      if (!hasErrorCode(error, 'ELOCKED', 'ENOENT')) throw error;
    });
    if (release) return build().finally(() => release().catch(() => {}));
    await sleep(POLL_MS, undefined, { signal });
  }
}
