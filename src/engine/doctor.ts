import { type Backend, offline } from '../backends/backend.js';
import { hasEngineSettings } from '../backends/docker/endpoint.js';
import { backendNames, defaultBackendName, openBackend } from '../backends/index.js';
import { explain, TwinError } from '../support/errors.js';
import { systemPath } from '../support/guest-paths.js';

export { defaultBackendName };

const CHECK_TIMEOUT_MS = 180_000;
const PROBE_TIMEOUT_MS = 30_000;

export interface BackendCheck {
  name: string;
  isDefault: boolean;
  /** `unchecked` is set up, but would cost money to try. */
  state: 'ready' | 'broken' | 'not-set-up' | 'unchecked';
  detail: string;
  caveats: string[];
}

type Finding = Pick<BackendCheck, 'state' | 'detail'> & { caveats?: string[] };

/**
 * Why a backend is to be left alone, if it is. `chosen` says that the user made it the default or named
 * it: a cluster in `~/.kube/config` alone is no invitation to start pods there.
 */
const reasonsToSkip: Record<string, (chosen: boolean) => Finding | false> = {
  local: (chosen) => !chosen && process.platform !== 'linux' && notSetUp('It needs Linux. Use docker here.'),
  docker: (chosen) =>
    !(chosen || hasEngineSettings()) && notSetUp('Start Docker or Podman, or set DOCKER_HOST.'),
  kubernetes: (chosen) =>
    !(chosen || process.env.KUBECONFIG) &&
    notSetUp('Set KUBECONFIG, or run `twin doctor --backend kubernetes`.'),
  solari: () =>
    process.env.SOLARI_API_KEY
      ? { state: 'unchecked', detail: 'SOLARI_API_KEY is set. Its machines are billed, so none was started.' }
      : notSetUp('Set SOLARI_API_KEY.'),
};

/** Starts a real machine on each backend that is set up, or on `only`. */
export async function checkBackends(only: string | undefined, signal: AbortSignal): Promise<BackendCheck[]> {
  const chosen = only ?? defaultBackendName();
  // Refuses a misspelt name.
  if (!backendNames.includes(chosen)) await openBackend(chosen);
  const checks = await Promise.all(
    (only ? [only] : backendNames).map(async (name) => {
      const isDefault = name === chosen;
      const finding = reasonsToSkip[name]?.(isDefault) || (await tryBackend(name, signal));
      return { name, isDefault, caveats: [], ...finding };
    }),
  );
  signal.throwIfAborted();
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
    const output: Buffer[] = [];
    const { exitCode } = await machine.run({
      argv: ['sh', '-c', ': > /tmp/probe && git --version'],
      cwd: '/tmp',
      env: { PATH: systemPath.join(':') },
      timeoutMs: PROBE_TIMEOUT_MS,
      onOutput: (chunk) => output.push(chunk),
    });
    if (exitCode === 0) return;
    throw new TwinError(
      'backend',
      `A machine started but could not run git: ${Buffer.concat(output).toString().trim()}`,
      {
        hint: 'Install git in the system that machines are made from.',
      },
    );
  } finally {
    await machine.stop();
  }
}

function notSetUp(detail: string): Finding {
  return { state: 'not-set-up', detail };
}
