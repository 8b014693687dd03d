// Runs on a machine after the command, in its folder and with its variables: capture's own probes.

import { probeFactors } from '../factors/index.js';
import { guestPaths } from '../support/guest-paths.js';
import { describeOs } from './host.js';
import { hostFor } from './probe-host.js';
import { probeToolchains } from './probes.js';
import { locateProgram } from './run/program.js';

const { env, platform } = process;
const [root, cwd, argv] = [guestPaths.repo, process.cwd(), process.argv.slice(2)];
const hasProgram = locateProgram(argv[0] ?? '', cwd, env) !== null;

const project = {
  root,
  cwd,
  isRepository: false,
  settings: Promise.resolve(''),
  git: () => Promise.reject(new Error('not a repository')),
};
const host = hostFor(project, {
  env,
  argv,
  run: Promise.resolve({ terminal: null, input: null }),
  redact: (text) => text,
});

Promise.all([describeOs(), probeFactors(host), probeToolchains({ root, cwd, argv, env, platform })]).then(
  ([system, probed, installed]) => {
    // The project's files were not listed, so their order is not known.
    const os = { ...system, ...probed.os, listingOrder: undefined };
    console.log(JSON.stringify({ os, locale: probed.locale, ...installed, hasProgram }));
  },
);
