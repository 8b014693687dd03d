import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrorCode, TwinError } from '../../support/errors.js';
import { kill, markOf, type ProcessMark } from '../../support/processes.js';
import { checkedZone, installedZone } from '../../support/zone-names.js';
import type { ForkSpec, GuestSystem, Machine } from '../backend.js';
import { GuestConnection } from '../guest/connection.js';
import { newMachineId, type Sandbox, startMachine } from '../guest/machine.js';
import { machineLimits } from '../limits.js';
import type { Mounter, Plan } from './command-line.js';
import { diagnose, kernelSettings } from './cure.js';
import { someCpus } from './host.js';
import { killMachine, launch } from './launch.js';
import { withListener } from './socket.js';
import type { Store } from './store.js';
import { readableSupply } from './supplies.js';
import { isDiskFull, Watchdog } from './watchdog.js';

export interface Host {
  store: Store;
  arch: GuestSystem['arch'];
  bubblewrap: string;
  systemFolder: string;
}

export async function forkOn(host: Host, mounter: Mounter, spec: ForkSpec): Promise<Machine> {
  const { store } = host;
  const supplied = spec.layers.filter((layer) => layer.kind === 'supplied');
  const keys = spec.layers.filter((layer) => layer.kind === 'built').map((layer) => layer.key);
  const settings = {
    supplies: await Promise.all(supplied.map(readableSupply)),
    timeZone: installedZone(checkedZone(spec.timeZone)),
    superuser: spec.superuser === true,
    cpuList: someCpus(spec.cpus),
    limits: machineLimits(),
    keepable: spec.purpose === 'keep',
  };
  const id = newMachineId();
  const folder = join(store.folders, id);
  const supplies = [...supplied, ...settings.supplies].map((layer) => layer.hostPath);
  const lease = store.claim(
    { id, runId: spec.runId, state: 'running', holder: markOf(process.pid), supplies },
    keys,
  );
  const below = [...new Set(keys)].flatMap((key) => lease.below[key] ?? []);
  const plan: Plan = { ...host, ...settings, mounter, folders: store.folders, id, below };
  const start = async (fd?: number) => launch(plan, host.arch, fd);
  const launched = await (plan.keepable ? withListener(folder, start) : start()).catch((error) => {
    store.release(id);
    throw error;
  });
  const watchdog = new Watchdog(join(folder, 'upper'), plan.limits);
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
