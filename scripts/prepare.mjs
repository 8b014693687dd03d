// npm's `prepare` script: builds twin in a checkout, and in the clone that npm makes of a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm prepares a git URL by running `npm install` in its clone, and lets that inherit --global. The clone
// then gets no dependencies, and a link to it replaces the package that is being installed.
const { _PACOTE_NO_PREPARE_: isGitClone, npm_config_global: isGlobal } = process.env;
if (isGitClone && isGlobal === 'true' && !existsSync('node_modules')) {
  console.error(`npm cannot build a git URL while it installs globally. Pack it first:

  npm pack <the git URL>
  npm install --global ./twin-mcp-${process.env.npm_package_version}.tgz
`);
  process.exit(1);
}
execSync('npm run build', { stdio: 'inherit' });
