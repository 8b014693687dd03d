// Runs on a machine after the command, in its folder and with its variables: capture's own probes.
import { guestPaths } from '../support/guest-paths.js';
import { describeLocale, describeOs } from './host.js';
import { probeToolchains } from './probes.js';
import { locateProgram } from './run/program.js';

const { env, platform } = process;
const [root, cwd, argv] = [guestPaths.repo, process.cwd(), process.argv.slice(2)];
const hasProgram = locateProgram(argv[0] ?? '', cwd, env) !== null;

Promise.all([
  describeOs(root),
  describeLocale(env, platform),
  probeToolchains({ root, cwd, argv, env, platform }),
]).then(([os, locale, installed]) => console.log(JSON.stringify({ os, locale, ...installed, hasProgram })));
