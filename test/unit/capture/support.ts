import { parseCapsule } from '../../../src/capsule/index.js';
import { capture, serialiseCapsule } from '../../../src/capture/index.js';
import { git, makeRepo, scratch } from '../../support/twin.js';

export const script = (code) => ['node', '-e', code];
export const failing = script('console.error("Error: no"); process.exitCode = 1');

/** Captures in this process, and reads the capsule back as a maintainer would. `env` adds to the test's own. */
export async function captureIn(cwd, { env, ...options } = {}) {
  const { capsule, warnings, hints } = await capture({
    argv: failing,
    cwd,
    origin: 'mcp',
    ...options,
    env: { ...process.env, ...env },
  });
  return { capsule: parseCapsule(serialiseCapsule(capsule)), warnings, hints };
}

/** A clone whose commit is on its remote, which is never contacted. */
export async function pushedRepo(files) {
  const clone = scratch();
  await git(clone, 'clone', '-q', '-c', 'core.autocrlf=false', await makeRepo(files), '.');
  await git(clone, 'remote', 'set-url', 'origin', 'https://example.com/acme/shop.git');
  return clone;
}
