// npm's `prepare` script: builds twin in a checkout, and in the clone that npm makes of a git URL.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const env = { ...process.env, npm_config_global: 'false', npm_config_location: 'user' };
const npm = (args, cwd) => execSync(`npm ${args}`, { cwd, env, stdio: 'inherit' });
const install = 'ci --ignore-scripts --no-audit --no-fund';

// npm prepares a git URL by running `npm install` in its clone, and that inherits --global. The clone then
// gets no dependencies, and a link to it replaces the half-installed package. Both are put right here.
const installed = linkToThisClone();
if (installed) {
  unlinkSync(installed);
  mkdirSync(installed);
  npm(`${install} --include=dev`);
}
npm('run build');
if (installed) {
  const manifests = ['package.json', 'package-lock.json'];
  for (const file of manifests) copyFileSync(file, join(installed, file));
  npm(`${install} --omit=dev --include=optional`, installed);
  for (const file of manifests) rmSync(join(installed, file));
}

function linkToThisClone() {
  const { _PACOTE_NO_PREPARE_: isGitClone, npm_config_global_prefix: prefix, npm_package_name } = process.env;
  if (!isGitClone || !prefix) return null;
  const path = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', npm_package_name);
  return existsSync(path) && realpathSync(path) === realpathSync('.') ? path : null;
}
