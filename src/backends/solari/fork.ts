import type { ForkSpec, Layer, Machine } from '../backend.js';
import type { GuestConnection } from '../guest/connection.js';
import { newMachineId, startMachine } from '../guest/machine.js';
import type { ArchiveLayers } from '../remote/archive-layers.js';
import { markFiles } from '../remote/changes.js';
import type { Account } from './account.js';
import { markKeptScript } from './cell.js';
import { openControl } from './control.js';
import { createSandbox, expireWhenIdle, killSandbox, type Sandbox } from './sandboxes.js';
import { runScript } from './script.js';
import { Workshop } from './workshop.js';

/** Lets a keeper that has lost its connection come back before the service acts. */
const keptGraceMs = 5000;

/** A sandbox that this process must see stopped. */
interface Lease {
  sandbox: Sandbox;
  workshop?: Workshop;
  isFree: boolean;
  killing?: Promise<void> | undefined;
}

// Shared by all instances of the backend, since one run opens several.
const leases = new Set<Lease>();

/** Starts a machine in the run's sandbox. A machine to keep gets a sandbox with nothing else in it. */
export async function fork(account: Account, layers: ArchiveLayers, spec: ForkSpec): Promise<Machine> {
  const { signal } = spec;
  signal?.throwIfAborted();
  const lease = await leaseFor(account, spec);
  const abort = (): void => void giveUp(lease);
  signal?.addEventListener('abort', abort);
  try {
    const workshop = lease.workshop ?? (await equip(lease, layers, signal));
    workshop.control.holdProcess(true);
    const connection = await workshop.start(spec);
    layers.hold(connection, spec.layers);
    const machine = await machineOn(lease, workshop, { connection, layers, spec });
    if (spec.purpose === 'build') await markFiles(connection);
    return machine;
  } catch (error) {
    await giveUp(lease);
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

/** Kills what is left of a run. Throws unless the gateway confirms it. */
export async function endRun(runId: string): Promise<void> {
  const results = await Promise.allSettled(leasesOf(runId).map(kill));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

async function leaseFor(account: Account, { runId, purpose, signal }: ForkSpec): Promise<Lease> {
  for (const lease of leasesOf(runId)) {
    if (!lease.isFree) continue;
    lease.isFree = false;
    if (purpose !== 'keep' && !lease.workshop?.control.endedBecause) return lease;
    // A plan may allow one sandbox only, so the old one goes first.
    await kill(lease);
  }
  const state = purpose === 'keep' ? 'kept' : 'running';
  const sandbox = await createSandbox(account, { id: newMachineId(), runId, state }, signal);
  const lease = { sandbox, isFree: false };
  leases.add(lease);
  return lease;
}

async function equip(lease: Lease, layers: ArchiveLayers, signal?: AbortSignal): Promise<Workshop> {
  lease.workshop = new Workshop(await openControl(lease.sandbox), layers);
  signal?.throwIfAborted();
  await lease.workshop.equip();
  return lease.workshop;
}

async function machineOn(
  lease: Lease,
  workshop: Workshop,
  { connection, layers, spec }: { connection: GuestConnection; layers: ArchiveLayers; spec: ForkSpec },
): Promise<Machine> {
  let committed: Layer[] | undefined;
  let isReusable = false;
  let idleMs = 0;
  const machine = await startMachine(
    connection,
    {
      async commit(key, record) {
        await layers.commit(connection, key, record);
        committed = [...spec.layers, { kind: 'built', key }];
      },
      async keep() {
        await runScript(workshop.control, markKeptScript);
        await expireWhenIdle(lease.sandbox, idleMs + keptGraceMs);
        leases.delete(lease);
        connection.closed.then(() => workshop.control.close());
      },
      async destroy() {
        if (!isReusable || spec.signal?.aborted) return giveUp(lease);
        await workshop.end(committed).then(
          () => setFree(lease),
          () => giveUp(lease),
        );
      },
    },
    spec,
  );
  isReusable = spec.purpose !== 'keep';
  return {
    ...machine,
    keep(afterMs) {
      idleMs = afterMs;
      return machine.keep(afterMs);
    },
  };
}

function setFree(lease: Lease): void {
  lease.isFree = true;
  lease.workshop?.control.holdProcess(false);
}

/** A kill that fails must not hide what led to it. `endRun` tries again, and reports. */
function giveUp(lease: Lease): Promise<void> {
  return kill(lease).catch(() => {});
}

function kill(lease: Lease): Promise<void> {
  lease.isFree = false;
  lease.workshop?.control.close();
  lease.killing ??= killSandbox(lease.sandbox).then(
    () => void leases.delete(lease),
    (error) => {
      lease.killing = undefined;
      throw error;
    },
  );
  return lease.killing;
}

function leasesOf(runId: string): Lease[] {
  return [...leases].filter(({ sandbox }) => sandbox.runId === runId);
}
