// npm's `prepare` script: builds twin in a checkout, and in the clone that npm makes of a git URL.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const run = (command) => execSync(command, { stdio: 'inherit' });
/** Set while npm prepares its own temporary clone, to the URL that it cloned. */
const gitUrl = env._PACOTE_NO_PREPARE_?.split('\n').at(-1);

if (gitUrl) recordRepository(URL.parse(gitUrl.replace(/^git\+/, '').replace(/^ssh:/, 'https:')));
const link = strayGlobalLink();
if (link) {
  // npm unpacks twin here next, once it has run this script again.
  unlinkSync(link);
  mkdirSync(link);
} else {
  // A global install leaves the folder that it builds without dependencies.
  if (!existsSync('node_modules'))
    run('npm ci --global=false --location=project --include=dev --include=optional --ignore-scripts');
  run('npm run build --global=false --location=project');
}

/** twin's request for a capsule tells reporters to install it from there. A login in the URL is left out. */
function recordRepository(url) {
  if (!url?.protocol.startsWith('http')) return;
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  manifest.repository ??= { type: 'git', url: `git+${url.origin}${url.pathname}` };
  writeFileSync('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
}

/**
 * Before version 12, npm prepares a git URL with an `npm install` that inherits --global. That puts a link to
 * the temporary clone where twin is about to be unpacked. No dependency is being written there meanwhile,
 * because npm first unpacks, alone, a package with `bundleDependencies`: keep one in package.json.
 * Its price is that a global install takes every optional dependency as required, on any platform.
 */
function strayGlobalLink() {
  if (!gitUrl || !env.npm_config_global_prefix) return undefined;
  const lib = process.platform === 'win32' ? '' : 'lib';
  const path = join(env.npm_config_global_prefix, lib, 'node_modules', env.npm_package_name);
  return existsSync(path) && realpathSync(path) === realpathSync('.') ? path : undefined;
}
