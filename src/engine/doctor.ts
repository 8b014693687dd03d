import { type Backend, offline } from '../backends/backend.js';
import { backendNames, defaultBackendName, openBackend, readinessOf } from '../backends/index.js';
import { ecosystems } from '../ecosystems/index.js';
import { configuredRegistries } from '../ecosystems/registries.js';
import { askSystem } from '../lab/environment/ask-system.js';
import { Layers } from '../lab/environment/stack.js';
import { Forks } from '../lab/forks.js';
import { Journal } from '../lab/journal.js';
import { Collector } from '../support/collector.js';
import { explain, TwinError } from '../support/errors.js';
import { systemPath } from '../support/guest-paths.js';

export { defaultBackendName };

const CHECK_TIMEOUT_MS = 180_000;
const PROBE_TIMEOUT_MS = 30_000;

export interface BackendCheck {
  name: string;
  kind?: 'language';
  isDefault: boolean;
  /** `unchecked` is set up, but would cost money to try. */
  state: 'ready' | 'broken' | 'not-set-up' | 'unchecked';
  detail: string;
  caveats: string[];
}

type Finding = Pick<BackendCheck, 'state' | 'detail'> & { caveats?: string[] };

/** Starts a real machine on each backend that is set up, or on `only`. */
export async function checkBackends(only: string | undefined, signal: AbortSignal): Promise<BackendCheck[]> {
  const chosen = only ?? defaultBackendName();
  // Refuses a misspelt name.
  if (!backendNames.includes(chosen)) await openBackend(chosen);
  const checks = await Promise.all(
    (only ? [only] : backendNames).map(async (name) => {
      const isDefault = name === chosen;
      const finding = (await readinessOf(name, isDefault)) || (await tryBackend(name, signal));
      return { name, isDefault, caveats: [], ...finding };
    }),
  );
  signal.throwIfAborted();
  return checks;
}

/** Where each language's toolchains would come from, for machines of this backend. Nothing is downloaded. */
export async function checkLanguages(backendName: string, signal: AbortSignal): Promise<BackendCheck[]> {
  const backend = await openBackend(backendName);
  const [system, registries] = await Promise.all([backend.system(), configuredRegistries()]);
  const run = { runId: 'doctor', signal };
  const layers = new Layers(backend, new Forks(backend, run.signal), new Journal({ ...run, emit() {} }), {
    ...run,
    useCache: true,
  });
  const context = {
    system,
    registries,
    signal,
    askSystem: (script: string) => askSystem(layers, system, script),
  };
  const checks: BackendCheck[] = [];
  for (const { title, runtime, choices, toolchains } of ecosystems.filter((each) => each.toolchains)) {
    const shown = [runtime?.name, ...(choices?.runtimes ?? []), ...(choices?.tools ?? [])];
    const found: [name: string, sources: string[]][] = [];
    for (const { names, sources } of (await toolchains?.()) ?? [])
      for (const name of names.filter((each) => shown.includes(each)))
        found.push([name, await sources(name, context)]);
    const lines = found.map(([name, sources]) =>
      sources.length > 0
        ? `${name}: from ${sources.join(', then ')}`
        : `${name}: none. Install it, or micromamba.`,
    );
    const state = found[0]?.[1].length ? 'ready' : 'not-set-up';
    checks.push({
      name: title,
      kind: 'language',
      isDefault: false,
      state,
      detail: lines.join('\n'),
      caveats: [],
    });
  }
  return checks;
}

export function canRunMachines({ state }: BackendCheck): boolean {
  return state === 'ready' || state === 'unchecked';
}

async function tryBackend(name: string, signal: AbortSignal): Promise<Finding> {
  const deadline = AbortSignal.timeout(CHECK_TIMEOUT_MS);
  try {
    const backend = await openBackend(name);
    const { description, arch, cpus, caveats } = await backend.system();
    await probeMachine(backend, AbortSignal.any([signal, deadline]));
    return { state: 'ready', detail: `Started a machine: ${description}, ${arch}, ${cpus} CPUs.`, caveats };
  } catch (error) {
    const tooSlow = `No machine started in ${CHECK_TIMEOUT_MS / 1000} s. Check that it can get its base image.`;
    return { state: 'broken', detail: deadline.aborted ? tooSlow : explain(error) };
  }
}

async function probeMachine(backend: Backend, signal: AbortSignal): Promise<void> {
  const machine = await backend.fork({
    layers: [],
    network: offline,
    purpose: 'attempt',
    runId: 'doctor',
    signal,
  });
  try {
    const output = new Collector(2000);
    const { exitCode } = await machine.run({
      argv: ['sh', '-c', ': > /tmp/probe && git --version'],
      cwd: '/tmp',
      env: { PATH: systemPath.join(':') },
      timeoutMs: PROBE_TIMEOUT_MS,
      onOutput: output.add,
    });
    if (exitCode === 0) return;
    throw new TwinError('backend', `A machine started but could not run git: ${output.text().trim()}`, {
      hint: 'Install git in the system that machines are made from.',
    });
  } finally {
    await machine.stop();
  }
}
