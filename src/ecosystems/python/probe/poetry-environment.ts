import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { HostProject } from '../../ecosystem.js';
import { namesIn } from './host-files.js';

/** The project's environment where there is only one candidate, which saves the second that Poetry takes to start. */
export async function poetryEnvironment(folder: string, host: HostProject): Promise<string | undefined> {
  const { env, platform } = host;
  if (env.VIRTUAL_ENV || env.CONDA_PREFIX || env.POETRY_VIRTUALENVS_CREATE) return undefined;
  const path = await realpath(folder);
  const hash = createHash('sha256')
    .update(platform === 'win32' ? path.toLowerCase() : path)
    .digest('base64url');
  const store = env.POETRY_VIRTUALENVS_PATH ?? join(env.POETRY_CACHE_DIR ?? cacheFolder(host), 'virtualenvs');
  const stored = (await namesIn(store)).filter((name) => name.includes(`-${hash.slice(0, 8)}-py`));
  const candidates = [join(folder, '.venv'), ...stored.map((name) => join(store, name))].filter((one) =>
    existsSync(one),
  );
  return candidates.length === 1 ? candidates[0] : undefined;
}

function cacheFolder({ env, platform }: HostProject): string {
  if (platform === 'win32') return join(env.LOCALAPPDATA ?? '', 'pypoetry/Cache');
  if (platform === 'darwin') return join(env.HOME ?? '', 'Library/Caches/pypoetry');
  return join(env.XDG_CACHE_HOME ?? join(env.HOME ?? '', '.cache'), 'pypoetry');
}
