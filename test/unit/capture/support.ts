import { capture } from '../../../src/capture/index.js';
import { git, makeRepo, scratch } from '../../support/twin.js';

export const script = (code) => ['node', '-e', code];
export const failing = script('console.error("Error: no"); process.exitCode = 1');

/** Captures in this process. `env` is added to the test's own. */
export const captureIn = (cwd, { env, ...options } = {}) =>
  capture({ argv: failing, cwd, origin: 'mcp', ...options, env: { ...process.env, ...env } });

/** A clone whose commit is on its remote, which is never contacted. */
export async function pushedRepo(files) {
  const clone = scratch();
  await git(clone, 'clone', '-q', '-c', 'core.autocrlf=false', await makeRepo(files), '.');
  await git(clone, 'remote', 'set-url', 'origin', 'https://example.com/acme/shop.git');
  return clone;
}
