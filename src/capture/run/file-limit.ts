import { callersFileLimit, fileLimitOf } from '../../factors/open-files.js';
import { ask } from '../ask.js';

/** Node has raised this process's limit on open files, and the command must get the user's own. */
export async function underCallersFileLimit<T>(work: () => Promise<T>): Promise<T> {
  if (process.platform !== 'linux') return work();
  const [own, callers] = [fileLimitOf('self').soft, callersFileLimit().soft];
  if (own === callers) return work();
  const setLimit = (soft: number): Promise<unknown> =>
    ask(['prlimit', `--pid=${process.pid}`, `--nofile=${soft}:`]);
  await setLimit(callers);
  try {
    return await work();
  } finally {
    await setLimit(own);
  }
}
