import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const twinBin = inCheckout('dist/twin.js');

/** For work that uses no network. Extra certificates add to every start of Node, and attempts have none. */
export const OFFLINE = { NODE_EXTRA_CA_CERTS: undefined };

let scratch;

/** Does `work` with a scratch folder and a twin home that are removed afterwards. */
export async function withWorkspace(work) {
  scratch = mkdtempSync(join(tmpdir(), 'twin-bench-'));
  Object.assign(process.env, { TWIN_HOME: join(scratch, 'home'), TZ: 'America/New_York' });
  delete process.env.PYTHONDONTWRITEBYTECODE;
  for (const role of ['AUTHOR', 'COMMITTER'])
    Object.assign(process.env, { [`GIT_${role}_NAME`]: 'twin', [`GIT_${role}_EMAIL`]: 'twin@example.com' });
  try {
    await work();
  } finally {
    await settle();
    // Go's module cache and an overlay's work folder are closed to their owner.
    await execa('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', scratch]);
  }
}

export function newFolder(name) {
  return mkdtempSync(join(scratch, `${name}-`));
}

/** Waits for what twin clears up in the background, so that the next sample does not pay for it. */
export async function settle() {
  const trash = join(process.env.TWIN_HOME, 'cache/local/trash');
  mkdirSync(trash, { recursive: true });
  for (let tries = 0; tries < 300 && readdirSync(trash).length > 0; tries++) await sleep(100);
  await execa('sync', ['-f', scratch]);
}

export function twin(args, options) {
  return execa(process.execPath, [twinBin, ...args], options);
}

/** Captures a command, and returns the capsule's path. */
export async function captured(argv, options, flags = []) {
  const capsule = join(newFolder('capsule'), 'capsule.json');
  await twin(['capture', '--yes', '--out', capsule, ...flags, '--', ...argv], {
    stdout: 'ignore',
    ...options,
  });
  return capsule;
}

export async function commitAll(cwd) {
  await execa('sh', ['-ec', 'git init -q; git add -A; git -c commit.gpgsign=false commit -qm Save'], { cwd });
}

/** For the smallest baselines, where execa's own work would show. */
function exited(file, ...args) {
  return once(spawn(file, args, { stdio: 'ignore', env: {} }), 'exit');
}

export function bareNode() {
  return exited(process.execPath, '-e', '0');
}
