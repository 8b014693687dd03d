// Runs on a machine after the command, in its folder and with its variables: capture's own probes.
import { guestPaths } from '../support/guest-paths.js';
import { describeLocale, describeOs } from './host.js';
import { probeToolchains } from './probes.js';
import { findProgram } from './run/index.js';

const { env, platform } = process;
const [root, cwd, argv] = [guestPaths.repo, process.cwd(), process.argv.slice(2)];

Promise.all([
  describeOs(root),
  describeLocale(env, platform),
  probeToolchains({ root, cwd, argv, env, platform }),
  findProgram(argv, cwd, env).then(Boolean, () => false),
]).then(([os, locale, installed, hasProgram]) =>
  console.log(JSON.stringify({ os, locale, ...installed, hasProgram })),
);
