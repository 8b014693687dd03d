import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { inject } from 'vitest';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));
export const samples = join(checkout, '../shared');
export const twinBin = join(checkout, 'dist/twin.js');

/** One cache for all suites, so that each toolchain is downloaded once. */
export const sharedHome =
  process.env.TWIN_TEST_HOME ?? join(tmpdir(), `twin-test-home-${userInfo().username}`);
export const twinEnv = { TWIN_HOME: sharedHome, TWIN_NODE_SOURCE: 'npm', TWIN_BACKEND: 'local' };

/** A new folder, removed when the test run ends. */
export const scratch = () => realpathSync(mkdtempSync(join(inject('scratchRoot'), 't-')));

/** Runs the built command line. Never rejects: assert on `exitCode`. */
export const twin = (args, options = {}) =>
  execa(process.execPath, [twinBin, ...args], {
    reject: false,
    ...options,
    env: { ...twinEnv, ...options.env },
  });

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export async function git(cwd, ...args) {
  const identity = ['-c', 'user.name=twin tests', '-c', 'user.email=tests@example.com'];
  return (await execa('git', [...identity, '-c', 'commit.gpgsign=false', ...args], { cwd })).stdout;
}

export async function commitAll(cwd, message = 'Change') {
  await git(cwd, 'add', '-A');
  await git(cwd, 'commit', '-q', '--allow-empty', '-m', message);
  return git(cwd, 'rev-parse', 'HEAD');
}

/** A repository with one commit that holds `files`. */
export async function makeRepo(files) {
  const folder = writeFiles(scratch(), files);
  await git(folder, 'init', '-q', '-b', 'main');
  await commitAll(folder, 'Start');
  return folder;
}

/** The patch that would write `files` (null deletes one) into `repo`, which is left as it is. */
export async function patchFor(repo, files) {
  const env = { GIT_INDEX_FILE: join(scratch(), 'index') };
  const run = async (args, input) => (await execa('git', args, { cwd: repo, env, input })).stdout;
  await run(['read-tree', 'HEAD']);
  await run(['add', '-u']);
  const before = await run(['write-tree']);
  for (const [path, content] of Object.entries(files)) {
    if (content === null) await run(['update-index', '--force-remove', path]);
    else {
      const blob = await run(['hash-object', '-w', '--stdin'], content);
      await run(['update-index', '--add', '--cacheinfo', `100644,${blob},${path}`]);
    }
  }
  const file = join(scratch(), 'fix.patch');
  await run(['diff', '--binary', `--output=${file}`, before, await run(['write-tree'])]);
  return file;
}
