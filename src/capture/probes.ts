import { realpathSync } from 'node:fs';
import type { HostProject, Probe } from '../ecosystems/ecosystem.js';
import { probeVersion } from '../ecosystems/host.js';
import { ecosystems } from '../ecosystems/index.js';
import { messageOf } from '../support/errors.js';
import { ask } from './ask.js';
import { locateProgram } from './run/program.js';

/** On a busy computer a cold interpreter takes many seconds, and without its answer no package is recorded. */
const PROBE_TIMEOUT_MS = 45_000;

// Version managers would otherwise download what the project asks for, or write to its manifest.
const offline = Object.assign(
  { MISE_OFFLINE: '1' },
  ...ecosystems.map(({ variables }) => variables?.offline),
);

const TOOLS_OF_ANY_LANGUAGE = [
  { name: 'git', programs: ['git'], files: ['.git'] },
  { name: 'make', programs: ['make'], files: [] },
  { name: 'docker', programs: ['docker', 'docker-compose'], files: [] },
].map((tool) => ({
  name: tool.name,
  probe: (host: HostProject) => probeVersion(host, { ...tool, kind: 'tools' }),
}));

/** What is installed, for each language that the project or the command uses. */
export async function probeToolchains(project: Omit<HostProject, 'run' | 'locate'>): Promise<Probe> {
  const host = hostProject(project);
  const probers = [...ecosystems, ...TOOLS_OF_ANY_LANGUAGE];
  const found: Partial<Probe>[] = await Promise.all(
    probers.map(async (prober) => {
      try {
        return (await prober.probe?.(host)) ?? {};
      } catch (error) {
        // The command has run by now, and its output is worth more than one list of versions.
        return { warnings: [`Could not read the ${prober.name} versions: ${messageOf(error)}`] };
      }
    }),
  );
  const builds = found.flatMap((probe) => probe.builds ?? []);
  return {
    runtimes: Object.assign({}, ...found.map((probe) => probe.runtimes)),
    tools: Object.assign({}, ...found.map((probe) => probe.tools)),
    packageManagers: found.flatMap((probe) => probe.packageManagers ?? []),
    resolved: Object.assign({}, ...found.map((probe) => probe.resolved)),
    builds: builds.length > 0 ? builds : undefined,
    warnings: found.flatMap((probe) => probe.warnings ?? []),
  };
}

function hostProject(project: Omit<HostProject, 'run' | 'locate'>): HostProject {
  return {
    ...project,
    locate(name) {
      const path = locateProgram(name, project.cwd, project.env);
      return path && realpathSync.native(path);
    },
    async run(argv, options = {}) {
      const cwd = options.cwd ?? project.cwd;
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
