import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { makeBugRepo, mended } from './bug.js';
import { checkout, commitAll, git, patchFor, scratch, twinEnv } from './twin.js';

/** Runs npm as from a user's shell, without what the `npm test` around it has set for this checkout. */
export function npm(cwd, ...args) {
  const own = /^npm_(?:package_|lifecycle_|config_(?:local_prefix|global_prefix|prefix)$)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
  env.PATH = env.PATH.split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':');
  return execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], {
    cwd,
    env,
    extendEnv: false,
  });
}

/** A repository with the checkout as it stands. Building there leaves alone the `dist` that tests run. */
export async function sourceRepo() {
  const repo = scratch();
  const paths = (await git(checkout, 'ls-files', '-z', '-co', '--exclude-standard')).split('\0');
  for (const path of paths.filter((each) => each && existsSync(join(checkout, each))))
    cpSync(join(checkout, path), join(repo, path));
  await git(repo, 'init', '-q');
  await commitAll(repo);
  return repo;
}

/** Captures a bug with an installed `twin`, and has it verify the fix. */
export async function expectVerdictFrom(program) {
  const cwd = await makeBugRepo();
  const [capsule, patch] = [join(scratch(), 'capsule.json'), await patchFor(cwd, { 'day.js': mended })];
  const run = (...args) => execa(program, args, { cwd, env: { ...twinEnv, TZ: 'America/New_York' } });
  await run('capture', '--yes', '--out', capsule, '--', 'node', '--test');
  expect((await run('verify', capsule, '--patch', patch, '--attempts', '1')).stdout).toContain('\nFIXED: ');
  return { cwd, capsule, patch };
}
