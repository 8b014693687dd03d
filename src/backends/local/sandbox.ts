import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { keyOf } from '../../support/hash.js';
import { markOf } from '../../support/processes.js';
import { checkedZone, installedZone } from '../../support/zone-names.js';
import type { ForkSpec, GuestSystem } from '../backend.js';
import { newMachineId } from '../guest/machine.js';
import { machineLimits } from '../limits.js';
import type { Mounter, Plan } from './command-line.js';
import { someCpus } from './host.js';
import { type Launched, launch } from './launch.js';
import { withListener } from './socket.js';
import type { Lease, Store } from './store.js';
import { readableSupply } from './supplies.js';

export interface Host {
  store: Store;
  arch: GuestSystem['arch'];
  bubblewrap: string;
  systemFolder: string;
}

/** What a fork asks of its sandbox. The run and the network are the host's business, and are settled later. */
export interface Blueprint {
  host: Host;
  settings: Omit<Plan, 'id' | 'below' | 'folders' | keyof Host>;
  layerKeys: string[];
  supplyPaths: string[];
  /** Equal for sandboxes that no command could tell apart. */
  key: string;
}

/** A sandbox that is starting or has started, and in which nothing has run. */
export interface Booted {
  lease: Lease;
  launched: Launched;
  isIntact(): boolean;
}

export async function blueprintOf(host: Host, mounter: Mounter, spec: ForkSpec): Promise<Blueprint> {
  const { store, ...programs } = host;
  const supplied = spec.layers.filter((layer) => layer.kind === 'supplied');
  const layerKeys = spec.layers.filter((layer) => layer.kind === 'built').map((layer) => layer.key);
  const settings = {
    mounter,
    supplies: await Promise.all(supplied.map(readableSupply)),
    timeZone: installedZone(checkedZone(spec.timeZone)),
    superuser: spec.superuser === true,
    cpuList: someCpus(spec.cpus),
    limits: machineLimits(),
    keepable: spec.purpose === 'keep',
  };
  // A layer or a supply can be built again under its old name, and a sandbox would still show the old one.
  const mounted = [host.systemFolder, ...settings.supplies.map(({ hostPath }) => hostPath)].map(identityOf);
  return {
    ...{ host, settings, layerKeys },
    supplyPaths: [...supplied, ...settings.supplies].map((layer) => layer.hostPath),
    key: keyOf(store.root, programs, settings, store.resolve(layerKeys), mounted),
  };
}

export async function boot(blueprint: Blueprint, use: Pick<Lease, 'runId' | 'state'>): Promise<Booted> {
  const { host, settings, layerKeys, supplyPaths: supplies } = blueprint;
  const { store } = host;
  const id = newMachineId();
  const folder = join(store.folders, id);
  const lease = store.claim({ id, ...use, holder: markOf(process.pid), supplies }, layerKeys);
  const below = [...new Set(layerKeys)].flatMap((key) => lease.below[key] ?? []);
  const plan: Plan = { ...host, ...settings, folders: store.folders, id, below };
  const start = async (fd?: number): Promise<Launched> => launch(plan, host.arch, fd);
  const launched = await (plan.keepable ? withListener(folder, start) : start()).catch((error) => {
    store.release(id);
    throw error;
  });
  return { lease, launched, isIntact: () => !launched.hasExited() && existsSync(join(folder, 'upper')) };
}

function identityOf(path: string): unknown {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [stats?.ino, stats?.birthtimeMs];
}
