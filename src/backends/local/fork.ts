import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrorCode, TwinError } from '../../support/errors.js';
import { kill, type ProcessMark } from '../../support/processes.js';
import type { ForkSpec, Machine } from '../backend.js';
import { GuestConnection } from '../guest/connection.js';
import { type Sandbox, startMachine } from '../guest/machine.js';
import { diagnose, kernelSettings } from './cure.js';
import { killMachine } from './launch.js';
import { type Blueprint, boot } from './sandbox.js';
import { takeSpare } from './spares.js';
import type { Store } from './store.js';
import { isDiskFull, Watchdog } from './watchdog.js';

/** Makes a machine of a spare, or else of a new sandbox. */
export async function forkOn(blueprint: Blueprint, spec: ForkSpec): Promise<Machine> {
  const { store } = blueprint.host;
  const use = { runId: spec.runId, state: 'running' } as const;
  const { launched, ...booted } = takeSpare(blueprint) ?? (await boot(blueprint, use));
  const lease = { ...booted.lease, ...use };
  const { id } = lease;
  const folder = join(store.folders, id);
  const watchdog = new Watchdog(join(folder, 'upper'), blueprint.settings.limits);
  const connection = new GuestConnection(id, launched.stream, {
    serve: spec.network,
    limitReached: () => watchdog.limitReached(),
  });
  let init: ProcessMark | null = null;
  let committed = false;
  const sandbox: Sandbox = {
    async commit(key, record) {
      if (init) await killMachine(init);
      if (isDiskFull(folder)) throw diskFull(store);
      store.commit(lease, key, record);
      committed = true;
    },
    async keep() {
      if (init) store.renew({ ...lease, state: 'kept', holder: init, init });
      watchdog.stop();
      launched.letGo();
    },
    async destroy() {
      watchdog.stop();
      if (!init) launched.abandon();
      // The kernel takes a while to undo a sandbox, and nothing reads what an attempt leaves.
      else if (spec.purpose === 'attempt') kill(init);
      else await killMachine(init);
      if (!committed) store.release(id);
    },
  };
  let machine: Machine | undefined;
  try {
    if (booted.lease.state === 'spare') store.renew(lease);
    machine = await startMachine(connection, sandbox, spec);
    init = launched.init();
    if (!init) throw connection.lost('it ended at once');
    watchdog.watch(init, (limit) => connection.exceed(limit));
    offerToOomKiller(init);
    store.renew({ ...lease, init });
    return machine;
  } catch (error) {
    await machine?.stop();
    if (!hasErrorCode(error, 'machine-lost')) throw error;
    throw diagnose(await launched.complaint, store.root, kernelSettings());
  }
}

export function diskFull(store: Pick<Store, 'root'>): TwinError {
  return new TwinError('disk-full', `the disk that holds ${store.root} is full`, {
    hint: 'Free some space, for example with `twin cache prune`, or point TWIN_HOME at another disk.',
  });
}

/** If the host runs out of memory before the watchdog acts, what the agent started goes first. */
function offerToOomKiller(init: ProcessMark): void {
  try {
    writeFileSync(`/proc/${init.pid}/root/proc/2/oom_score_adj`, '1000');
  } catch {
    // Some containers do not allow it.
  }
}
