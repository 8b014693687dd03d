import type { Backend, GuestSystem, NetworkPolicy } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import { usageError } from '../support/errors.js';
import { parseEndpoint } from '../support/network/address.js';
import { configuredRegistries } from '../support/network/configured-registries.js';
import { type Registries, registryUrls } from '../support/network/registries.js';
import { MAX_ATTEMPTS, MAX_TIMEOUT_MINUTES } from './option-limits.js';
import type { RunOptions } from './options.js';
import type { RunContext } from './progress.js';
import type { StepReport } from './report.js';
import type { SourceContext } from './source/locate.js';
import { ObjectStore } from './source/object-store.js';
import { recordStep } from './steps.js';

/** What one run of replay, verify or bisect works with, and what it has gathered so far. */
export interface Session extends SourceContext {
  options: RunOptions;
  context: RunContext;
  backend: Backend;
  system: GuestSystem;
  registries: Registries;
  steps: StepReport[];
  notes: Set<string>;
  refusedHosts: Set<string>;
  /** The keys of the layers that this run has found or built. */
  layersSeen: Set<string>;
  lastMachineId: string | null;
}

export async function withSession<T>(
  options: RunOptions,
  context: RunContext,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  checkOptions(options);
  const started = performance.now();
  const title = 'prepare workspace';
  context.emit({ type: 'step-started', title });
  const backend = await openBackend(options.backend);
  const [system, registries] = await Promise.all([backend.system(), configuredRegistries(options.cwd)]);
  const session: Session = {
    options,
    context,
    signal: context.signal,
    backend,
    system,
    registries,
    policy: networkPolicy({ options, registries }, true),
    store: await ObjectStore.temporary(context.signal),
    steps: [],
    notes: new Set(system.caveats),
    refusedHosts: new Set(),
    layersSeen: new Set(),
    lastMachineId: null,
  };
  recordStep(session, { id: 'prepare', title, durationMs: performance.now() - started });
  try {
    return await work(session);
  } finally {
    await session.store.remove();
  }
}

/** The configured registries and `--allow-host`, and public addresses where nothing private can leave. */
export function networkPolicy(
  { options, registries }: Pick<Session, 'options' | 'registries'>,
  publicAddresses: boolean,
): NetworkPolicy {
  return { publicAddresses, registries: registryUrls(registries), allowedHosts: options.allowHost ?? [] };
}

export function attemptsOf({ options }: Session): number {
  return options.attempts ?? 3;
}

function checkOptions({
  attempts = 1,
  timeoutMinutes = 1,
  clock = 'auto',
  allowHost = [],
}: RunOptions): void {
  if (!Number.isInteger(attempts) || attempts < 1 || attempts > MAX_ATTEMPTS) {
    throw usageError(`--attempts takes a whole number from 1 to ${MAX_ATTEMPTS}`);
  }
  if (!(timeoutMinutes > 0 && timeoutMinutes <= MAX_TIMEOUT_MINUTES)) {
    throw usageError(`--timeout takes minutes, above 0 and up to ${MAX_TIMEOUT_MINUTES}`);
  }
  const isTime = /^\d{4}-\d\d-\d\d/.test(clock) && !Number.isNaN(Date.parse(clock));
  if (!isTime && !['auto', 'now', 'capture'].includes(clock)) {
    throw usageError('--clock takes auto, now, capture or an ISO time such as 2026-05-31T12:00:00Z');
  }
  const odd = allowHost.find((host) => !parseEndpoint(host));
  if (odd !== undefined)
    throw usageError(`--allow-host takes a host or host:port, not ${JSON.stringify(odd)}`);
}
