import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrorCode, TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath, statePath } from '../../support/home.js';
import { readJson, writeJson } from '../../support/json-file.js';
import { isRunning, thisBoot } from '../../support/processes.js';
import {
  type AttachedMachine,
  type Backend,
  type ForkSpec,
  type Machine,
  type NetworkPolicy,
  offline,
} from '../backend.js';
import { GuestConnection } from '../guest/connection.js';
import { notRunning } from '../guest/machine.js';
import { machineLimits } from '../limits.js';
import type { Mounter } from './command-line.js';
import { diskFull, forkOn } from './fork.js';
import { describeHost, findBubblewrap } from './host.js';
import { killMachine } from './launch.js';
import { blueprintOf, type Host } from './sandbox.js';
import { connectTo } from './socket.js';
import { addSpares, dropSpares } from './spares.js';
import { remainsKey, Store } from './store.js';
import { systemFolder } from './system-folder.js';
import { emptyNow } from './tidy.js';
import { Watchdog } from './watchdog.js';

/** Machines are bubblewrap sandboxes on this host, and layers are overlay folders in the cache. */
export function createLocalBackend(): Backend {
  const root = cachePath('local');
  const store = new Store(root, statePath('local-machines'));
  let prepared: Promise<Host> | undefined;

  async function fork(spec: ForkSpec): Promise<Machine> {
    spec.signal?.throwIfAborted();
    try {
      prepared ??= prepare(store);
      return await forkEitherWay(await prepared, spec);
    } catch (error) {
      prepared = undefined;
      throw hasErrorCode(error, 'ENOSPC', 'EDQUOT') ? diskFull(store) : error;
    }
  }

  return {
    name: 'local',
    async system() {
      const system = describeHost();
      if (!provenMounter(store, findBubblewrap())) {
        await (await fork({ layers: [], network: offline, purpose: 'attempt', runId: 'probe' })).stop();
      }
      return system;
    },
    fork,
    async prefork(spec, count) {
      prepared ??= prepare(store);
      const host = await prepared;
      const mounter = provenMounter(store, host.bubblewrap);
      if (mounter) await addSpares(await blueprintOf(host, mounter, spec), spec.runId, count);
    },
    endRun: async (runId) => dropSpares(runId),
    findLayer: async (key) => store.findLayer(key),
    listLayers: () => store.listLayers(),
    async removeLayer(key) {
      const removed = store.removeLayer(key);
      if (removed) await emptyNow(store.trash);
      return removed;
    },
    suppliesInUse: async () => [
      ...new Set(store.leases().flatMap(({ state, supplies }) => (state === 'spare' ? [] : supplies))),
    ],
    async list() {
      store.sweep();
      return store
        .leases()
        .flatMap(({ id, runId, state, init }) =>
          state !== 'spare' && init && isRunning(init) ? { id, runId, state } : [],
        );
    },
    attach: (id, serve) => attach(store, id, serve),
    async salvage(id) {
      store.sweep();
      const layers = store.stackOf(remainsKey(id)).map((key) => ({ kind: 'built' as const, key }));
      return layers.length > 0
        ? fork({ layers, network: offline, purpose: 'attempt', runId: 'salvage' })
        : null;
    },
    async stop(id) {
      const lease = store.leases().find((each) => each.id === id);
      if (lease?.init) await killMachine(lease.init);
      // A running machine's folder is its owner's to give up.
      if (lease?.state === 'kept') store.release(id);
      store.sweep();
      store.removeLayer(remainsKey(id));
      await emptyNow(store.trash);
    },
  };
}

async function prepare(store: Store): Promise<Host> {
  const { arch } = describeHost();
  const bubblewrap = findBubblewrap();
  store.sweep();
  return { store, arch, bubblewrap, systemFolder: await systemFolder(store, arch) };
}

/** `mount` stops faster and suits any bubblewrap, but AppArmor may allow namespaces to bubblewrap alone. */
async function forkEitherWay(host: Host, spec: ForkSpec): Promise<Machine> {
  const proven = provenMounter(host.store, host.bubblewrap);
  const mounters: Mounter[] = proven === 'bubblewrap' ? ['bubblewrap', 'mount'] : ['mount', 'bubblewrap'];
  let failure: unknown;
  for (const mounter of mounters) {
    try {
      const machine = await forkOn(await blueprintOf(host, mounter, spec), spec);
      if (mounter !== proven) remember(host, mounter);
      return machine;
    } catch (error) {
      if (!hasErrorCode(error, 'no-sandbox')) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

/** The way that a sandbox has started since the last boot, if one has. */
function provenMounter(store: Store, bubblewrap: string): Mounter | null {
  const proof = readJson<{ key: string; mounter: Mounter }>(join(store.root, 'proof.json'));
  return proof?.key === keyOf(thisBoot, bubblewrap) ? proof.mounter : null;
}

function remember({ store, bubblewrap }: Host, mounter: Mounter): void {
  try {
    writeJson(join(store.root, 'proof.json'), { key: keyOf(thisBoot, bubblewrap), mounter });
  } catch {
    // It only saves a probe.
  }
}

async function attach(store: Store, id: string, serve: NetworkPolicy | undefined): Promise<AttachedMachine> {
  const { init, root = store.root } =
    store.leases().find((lease) => lease.id === id && lease.state === 'kept') ?? {};
  const folder = join(root, 'folders', id);
  if (init && !existsSync(join(folder, 'upper'))) {
    throw new TwinError(
      'machine-files-deleted',
      `the files of machine ${id} were deleted with twin's cache`,
      {
        hint: `\`twin stop ${id}\` ends it, and says where its last saved edits are.`,
      },
    );
  }
  const socket = init && (await connectTo(folder).catch(() => undefined));
  if (!init || !socket) throw notRunning(id);
  const onBusy = (busy: boolean): void => void (busy ? socket.ref() : socket.unref());
  const connection = await new GuestConnection(id, socket, { serve, onBusy }).start();
  if (serve) {
    const watchdog = new Watchdog(join(folder, 'upper'), machineLimits());
    watchdog.watch(init, (limit) => connection.exceed(limit));
    connection.closed.then(() => watchdog.stop());
  }
  return connection;
}
