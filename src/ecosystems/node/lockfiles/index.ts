import type { Manager } from '../locate.js';
import { memoiseByText } from '../memoise.js';
import { parseBunLockfile } from './bun.js';
import type { Lockfile } from './lockfile.js';
import { parseNpmLockfile } from './npm.js';
import { parseYarnLockfile } from './yarn.js';

/** Null when it cannot be read, as Bun's binary format cannot. */
export const parseLockfile = memoiseByText(async (text, manager: Manager): Promise<Lockfile | null> => {
  const clean = text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n');
  if (manager === 'pnpm') return (await import('./pnpm.js')).parsePnpmLockfile(clean);
  return { npm: parseNpmLockfile, yarn: parseYarnLockfile, bun: parseBunLockfile }[manager](clean);
});
