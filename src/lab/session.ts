import type { Backend, GuestSystem, Machine, NetworkPolicy } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import type { Capsule } from '../capsule/schema.js';
import { ownRegistries } from '../engine/own-registries.js';
import { withProjectSettings } from '../engine/project-settings.js';
import { MAX_ATTEMPTS, MAX_TIMEOUT_MINUTES } from '../runs/option-limits.js';
import type { AnyOptions, RunOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { StepReport } from '../runs/report.js';
import type { SourceContext } from '../source/locate.js';
import { ObjectStore } from '../source/object-store.js';
import { explain, usageError } from '../support/errors.js';
import { parseEndpoint } from '../support/network/address.js';
import { type Registries, registryUrls } from '../support/network/registries.js';
import { stopSpares } from './attempts/spares.js';
import { cacheLimitBytes, shrinkCache } from './cache/prune.js';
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
  /** Those that it built. */
  built: Set<string>;
  /** Machines that were started ahead of need, and what they were forked with. Null is one that failed to. */
  spares: { key: string; machines: Promise<Machine | null>[] };
  lastMachineId: string | null;
}

/** `work` gets the options with the project's own settings filled in. */
export async function withSession<Options extends AnyOptions, T>(
  capsule: Capsule,
  given: Options,
  context: RunContext,
  work: (session: Session, options: Options) => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const [{ options, notes }, { registries, notes: loginNotes }] = await Promise.all([
    withProjectSettings(capsule, given),
    ownRegistries(capsule, given),
  ]);
  checkOptions(options);
  const cacheLimit = cacheLimitBytes();
  const title = 'prepare workspace';
  context.emit({ type: 'step-started', title });
  const backend = await openBackend(options.backend);
  const system = await backend.system();
  const session: Session = {
    options,
    context,
    signal: context.signal,
    backend,
    system,
    registries,
    policy: { ...networkPolicy({ options, registries }, true), publicAddresses: true },
    store: await ObjectStore.temporary(context.signal),
    steps: [],
    notes: new Set([...notes, ...loginNotes, ...system.caveats]),
    refusedHosts: new Set(),
    layersSeen: new Set(),
    built: new Set(),
    spares: { key: '', machines: [] },
    lastMachineId: null,
  };
  recordStep(session, { id: 'prepare', title, durationMs: performance.now() - started });
  try {
    return await work(session, options);
  } finally {
    await stopSpares(session);
    await endRun(session);
    await session.store.remove();
    // A cache that cannot be shrunk now is no reason to lose a verdict.
    if (session.built.size > 0 && !context.signal.aborted) await shrinkCache(cacheLimit).catch(() => {});
  }
}

/** A machine that may still be billed shows as a failed step, and costs no verdict. */
async function endRun(session: Session): Promise<void> {
  const started = performance.now();
  await session.backend.endRun?.(session.context.runId).catch((error) => {
    const title = `stop: ${explain(error)}`;
    recordStep(session, { id: 'stop', title, ok: false, durationMs: performance.now() - started });
  });
}

/** The configured registries and `--allow-host`, and public addresses where nothing private can leave. */
export function networkPolicy(
  { options, registries }: Pick<Session, 'options' | 'registries'>,
  publicAddresses: boolean,
): NetworkPolicy {
  const policy = {
    publicAddresses,
    registries: registryUrls(registries),
    allowedHosts: options.allowHost ?? [],
  };
  // What a login can read is private, and any install script could send it away.
  return registries.auth ? { ...policy, publicAddresses: false, registryAuth: registries.auth } : policy;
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
