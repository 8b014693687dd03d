import { offline } from '../../backends/backend.js';
import type { InstallPlan, ToolchainRequest } from '../../ecosystems/ecosystem.js';
import { providerOf } from '../../ecosystems/toolchains.js';
import { Collector } from '../../support/collector.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { printable } from '../../support/printable.js';
import { condaPackages, PROJECT_PACKAGES } from '../../toolchains/conda/packages.js';
import type { Toolchain } from '../../toolchains/toolchain.js';
import type { Lab } from '../lab.js';
import { baseStack, type Stack } from './stack.js';

const CHECK_TIMEOUT_MS = 120_000;
const QUIET_MS = 100;

export type Toolchains = ReadonlyMap<string, Toolchain>;

/** Brings the requested toolchains, side by side. Those in `held` stay, whatever is asked for. */
export async function supplyToolchains(
  lab: Lab,
  requests: ToolchainRequest[],
  held: Toolchains = new Map(),
): Promise<Toolchains> {
  const wanted = requests.filter(
    ({ name }, at) => !held.has(name) && requests.findIndex((other) => other.name === name) === at,
  );
  if (wanted.length === 0) return held;
  const results = await Promise.allSettled(wanted.map((request) => supply(lab, request)));
  const toolchains = new Map(held);
  for (const result of results) {
    if (result.status === 'rejected') throw result.reason;
    toolchains.set(...result.value);
  }
  const name = { id: 'check-toolchains', title: 'check the toolchains' };
  await lab.journal.orFailStep(name, () => assembleAndCheck(lab, toolchains));
  return toolchains;
}

export async function toolchainStack(lab: Lab, toolchains: Toolchains): Promise<Stack> {
  const isAssembled = [...toolchains.values()].some(({ assemble }) => assemble);
  return isAssembled ? assembleAndCheck(lab, toolchains) : suppliedStack(lab, toolchains);
}

function suppliedStack(lab: Lab, toolchains: Toolchains): Stack {
  const layers = [...toolchains.values()].flatMap((toolchain) => toolchain.layers);
  return baseStack(lab.system, [...new Map(layers.map((layer) => [layer.guestPath, layer])).values()]);
}

/** The variables that every step and attempt starts from. */
export function toolchainEnv(
  toolchains: Toolchains,
  plans: Pick<InstallPlan, 'path' | 'env'>[] = [],
): Record<string, string> {
  const parts = [...plans, ...toolchains.values()];
  const path = new Set([...parts.flatMap((part) => part.path), ...systemPath]);
  const variables = [...toolchains.values(), ...plans].flatMap((part) => Object.entries(part.env));
  const libraries = parts.flatMap(({ env }) => env.LD_LIBRARY_PATH ?? []).join(':');
  if (libraries) variables.push(['LD_LIBRARY_PATH', libraries]);
  return { HOME: guestPaths.home, USER: 'root', ...Object.fromEntries(variables), PATH: [...path].join(':') };
}

async function supply(
  lab: Lab,
  { name, version, isLauncher }: ToolchainRequest,
): Promise<[string, Toolchain]> {
  const step = { id: `install-${name}`, title: `install ${name} ${version ?? ''}`.trim() };
  lab.signal.throwIfAborted();
  const started = performance.now();
  // One that is cached is there at once, and needs no line of progress.
  const announcement = setTimeout(
    () => lab.journal.emit({ type: 'step-started', title: printable(step.title) }),
    QUIET_MS,
  );
  const toolchain = await lab.journal
    .orFailStep(step, async () => {
      if (name === PROJECT_PACKAGES) return condaPackages(lab.options.conda ?? [], lab);
      const provider = await providerOf(name);
      if (!provider) throw new TwinError('unknown-toolchain', `twin cannot install ${name}`);
      return provider.provide(name, version, lab);
    })
    .finally(() => clearTimeout(announcement));
  const title = `install ${name} ${toolchain.version}`.trim();
  if (!lab.journal.steps.some((earlier) => earlier.title === title)) {
    lab.journal.recordStep({
      ...step,
      title,
      cached: toolchain.cached,
      durationMs: performance.now() - started,
    });
  }
  if (!isLauncher) for (const note of toolchain.notes) lab.journal.note(note);
  return [name, toolchain];
}

/** A package's label can be wrong, so each program is asked for its version, once, on a machine. */
async function assembleAndCheck(lab: Lab, toolchains: Toolchains): Promise<Stack> {
  const env = toolchainEnv(toolchains);
  const checks = [...toolchains].map(([name, { version, versionCommand, assemble }]) => ({
    name,
    version,
    script: assemble ? `set -e\n${assemble}\n${versionCommand}` : versionCommand,
  }));
  const { record, stack } = await lab.layers.add(suppliedStack(lab, toolchains), {
    title: 'check the toolchains',
    inputs: [checks, env],
    network: offline,
    async fill(machine) {
      const notes: string[] = [];
      for (const { name, version, script } of checks) {
        const output = new Collector(2000);
        const { exitCode } = await machine.run({
          argv: ['sh', '-c', script],
          cwd: guestPaths.home,
          env,
          timeoutMs: CHECK_TIMEOUT_MS,
          onOutput: output.add,
        });
        const said = printable(output.text()).trim();
        if (exitCode !== 0)
          throw new TwinError('toolchain-broken', `${name} ${version} does not start:\n${said}`);
        if (!said.includes(version))
          notes.push(`The ${name} installed as ${version} reports: ${said.split('\n')[0]}`);
      }
      return { notes };
    },
  });
  for (const note of record.notes) lab.journal.note(note);
  return stack;
}
