import { existsSync } from 'node:fs';
import { withBuildLock } from './build-lock.js';
import { isDiskFullError } from './disk-full.js';
import { cachePath } from './home.js';

const NAME = '.prune';

/** `prune` must read when each entry was last used only after it has started. */
export async function whilePruning(prune: () => Promise<void>): Promise<void> {
  await withBuildLock(NAME, prune).catch((error) => {
    // A full disk may have no room for the lock, and that is when one prunes.
    if (!isDiskFullError(error)) throw error;
    return prune();
  });
}

/**
 * Finds a cache entry that no prune will then take from this run. `use` marks it as used, or finds nothing.
 * A prune that starts later sees that mark. One under way may not, so it is waited for before a second look.
 */
export async function useCached<T>(use: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const found = await use();
  if (!found) return found;
  if (existsSync(cachePath('building', `${NAME}.lock`))) return withBuildLock(NAME, use, signal);
  return use();
}
