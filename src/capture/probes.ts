import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { HostProject, Probe } from '../ecosystems/ecosystem.js';
import { ecosystems } from '../ecosystems/index.js';
import { messageOf } from '../support/errors.js';
import { ask } from './ask.js';
import { probeOtherTools } from './other-tools.js';
import { locateProgram } from './run/program.js';

/** On a busy computer a cold interpreter takes many seconds, and without its answer no package is recorded. */
const PROBE_TIMEOUT_MS = 45_000;

// Version managers would otherwise download what the project asks for, or write to its manifest.
const offline = {
  COREPACK_ENABLE_NETWORK: '0',
  COREPACK_ENABLE_AUTO_PIN: '0',
  DENO_NO_UPDATE_CHECK: '1',
  GOPROXY: 'off',
  MISE_OFFLINE: '1',
  RUSTUP_AUTO_INSTALL: '0',
  UV_OFFLINE: '1',
  npm_config_update_notifier: 'false',
};

/** What is installed, for each language that the project or the command uses. */
export async function probeToolchains(project: Omit<HostProject, 'run'>): Promise<Probe> {
  const host = hostProject(project);
  const probers = [...ecosystems, { name: 'build tool', probe: probeOtherTools }];
  const found: Partial<Probe>[] = await Promise.all(
    probers.map(async (prober) => {
      try {
        return (await prober.probe(host)) ?? {};
      } catch (error) {
        // The command has run by now, and its output is worth more than one list of versions.
        return { warnings: [`Could not read the ${prober.name} versions: ${messageOf(error)}`] };
      }
    }),
  );
  return {
    runtimes: Object.assign({}, ...found.map((probe) => probe.runtimes)),
    tools: Object.assign({}, ...found.map((probe) => probe.tools)),
    packageManagers: found.flatMap((probe) => probe.packageManagers ?? []),
    resolved: Object.assign({}, ...found.map((probe) => probe.resolved)),
    warnings: found.flatMap((probe) => probe.warnings ?? []),
  };
}

function hostProject(project: Omit<HostProject, 'run'>): HostProject {
  return {
    ...project,
    async run(argv, options = {}) {
      const cwd = options.cwd ?? project.cwd;
      const known = knownVersion(argv, cwd, project.env);
      if (known) return known;
      const { exitCode, stdout, stderr } = await ask(argv, {
        cwd,
        // NODE_OPTIONS could preload the project's code, or wait for a debugger.
        env: { ...project.env, NODE_OPTIONS: undefined, FORCE_COLOR: undefined, ...offline, ...options.env },
        timeoutMs: PROBE_TIMEOUT_MS,
      });
      return exitCode === 0 ? `${stdout}${stderr}`.replace(/\r?\n$/, '') : null;
    },
  };
}

/**
 * The versions of npm, whose start takes as long as a whole capture, and of the Node that twin runs on.
 * Null behind a shim, which may choose another.
 */
function knownVersion([name = '', ...args]: string[], cwd: string, env: HostProject['env']): string | null {
  const path = /^(node|npm)$/.test(name) && args.join(' ') === '--version' && locateProgram(name, cwd, env);
  if (!path) return null;
  try {
    const program = realpathSync.native(path);
    if (name === 'node' && program === process.execPath) return process.version;
    if (!program.endsWith('/bin/npm-cli.js')) return null;
    return JSON.parse(readFileSync(join(program, '../../package.json'), 'utf8')).version;
  } catch {
    return null;
  }
}
