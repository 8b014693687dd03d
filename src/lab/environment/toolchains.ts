import { offline } from '../../backends/backend.js';
import type { InstallPlan, ToolchainRequest } from '../../ecosystems/ecosystem.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { printable } from '../../support/printable.js';
import { providerOf } from '../../toolchains/index.js';
import type { Toolchain } from '../../toolchains/toolchain.js';
import type { Session } from '../session.js';
import { orFailStep, recordStep } from '../steps.js';
import { baseStack, type Stack, stackLayer } from './stack.js';

const CHECK_TIMEOUT_MS = 120_000;
const QUIET_MS = 100;

export type Toolchains = ReadonlyMap<string, Toolchain>;

/** Brings the requested toolchains, side by side. Those in `held` stay, whatever is asked for. */
export async function supplyToolchains(
  session: Session,
  requests: ToolchainRequest[],
  held: Toolchains = new Map(),
): Promise<Toolchains> {
  const wanted = requests.filter(
    ({ name }, at) => !held.has(name) && requests.findIndex((other) => other.name === name) === at,
  );
  if (wanted.length === 0) return held;
  const results = await Promise.allSettled(wanted.map((request) => supply(session, request)));
  const toolchains = new Map(held);
  for (const result of results) {
    if (result.status === 'rejected') throw result.reason;
    toolchains.set(...result.value);
  }
  const name = { id: 'check-toolchains', title: 'check the toolchains' };
  await orFailStep(session, name, () => checkVersions(session, toolchains));
  return toolchains;
}

export function toolchainStack(session: Session, toolchains: Toolchains): Stack {
  const layers = [...toolchains.values()].flatMap((toolchain) => toolchain.layers);
  return baseStack(session, [...new Map(layers.map((layer) => [layer.guestPath, layer])).values()]);
}

/** The variables that every step and attempt starts from. */
export function toolchainEnv(
  toolchains: Toolchains,
  plans: Pick<InstallPlan, 'path' | 'env'>[] = [],
): Record<string, string> {
  const parts = [...plans, ...toolchains.values()];
  const path = new Set([...parts.flatMap((part) => part.path), ...systemPath]);
  const variables = [...toolchains.values(), ...plans].flatMap((part) => Object.entries(part.env));
  return { HOME: guestPaths.home, USER: 'root', ...Object.fromEntries(variables), PATH: [...path].join(':') };
}

async function supply(
  session: Session,
  { name, version, isLauncher }: ToolchainRequest,
): Promise<[string, Toolchain]> {
  const step = { id: `install-${name}`, title: `install ${name} ${version ?? ''}`.trim() };
  session.signal.throwIfAborted();
  const started = performance.now();
  // One that is cached is there at once, and needs no line of progress.
  const announcement = setTimeout(
    () => session.context.emit({ type: 'step-started', title: printable(step.title) }),
    QUIET_MS,
  );
  const toolchain = await orFailStep(session, step, () => {
    const provider = providerOf(name);
    if (!provider) throw new TwinError('unknown-toolchain', `twin cannot install ${name}`);
    return provider.provide(name, version, session);
  }).finally(() => clearTimeout(announcement));
  const title = `install ${name} ${toolchain.version}`;
  if (!session.steps.some((earlier) => earlier.title === title)) {
    recordStep(session, {
      ...step,
      title,
      cached: toolchain.cached,
      durationMs: performance.now() - started,
    });
  }
  if (!isLauncher) for (const note of toolchain.notes) session.notes.add(note);
  return [name, toolchain];
}

/** A package's label can be wrong, so each program is asked for its version, once, on a machine. */
async function checkVersions(session: Session, toolchains: Toolchains): Promise<void> {
  const env = toolchainEnv(toolchains);
  const checks = [...toolchains].map(([name, { version, versionCommand }]) => ({
    name,
    version,
    versionCommand,
  }));
  const { record } = await stackLayer(session, toolchainStack(session, toolchains), {
    title: 'check the toolchains',
    inputs: [checks, env],
    network: offline,
    async fill(machine) {
      const notes: string[] = [];
      for (const { name, version, versionCommand } of checks) {
        let output = '';
        const { exitCode } = await machine.run({
          argv: ['sh', '-c', versionCommand],
          cwd: guestPaths.home,
          env,
          timeoutMs: CHECK_TIMEOUT_MS,
          onOutput: (chunk) => {
            output = (output + chunk.toString()).slice(0, 2000);
          },
        });
        const said = printable(output).trim();
        if (exitCode !== 0)
          throw new TwinError('toolchain-broken', `${name} ${version} does not start:\n${said}`);
        if (!said.includes(version))
          notes.push(`The ${name} installed as ${version} reports: ${said.split('\n')[0]}`);
      }
      return { notes };
    },
  });
  for (const note of record.notes) session.notes.add(note);
}
