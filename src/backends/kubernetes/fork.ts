import type { ForkSpec, Machine } from '../backend.js';
import { newMachineId, type Sandbox, startMachine } from '../guest/machine.js';
import type { ArchiveLayers } from '../remote/archive-layers.js';
import { bootCommand, keepInTouch } from '../remote/boot.js';
import { type BootSettings, bootComplaints } from '../remote/boot-settings.js';
import type { GuestPipe } from '../remote/guest-pipe.js';
import { inTime } from '../remote/in-time.js';
import type { Kit } from '../remote/kit.js';
import { ownerIds } from '../remote/owner.js';
import { capabilitiesFor } from '../remote/second-user.js';
import { receiveScript, sendFiles } from '../remote/shell-upload.js';
import type { Base } from './base.js';
import type { Cluster } from './cluster.js';
import { execIn } from './exec.js';
import { nodeAddressesOf, openNetwork } from './network.js';
import { claiming, type PodPlan } from './pod-spec.js';
import { discardPod, startPod } from './pods.js';
import type { PodSettings } from './settings.js';

const kitMs = 10 * 60_000;

interface Parts {
  cluster: Cluster;
  settings: PodSettings;
  base: Base;
  kit: Kit;
  layers: ArchiveLayers;
}

/** One `exec` carries everything: first the kit's files, and then the agent's stream. */
export async function forkPod(
  { cluster, settings, base, kit, layers }: Parts,
  spec: ForkSpec,
): Promise<Machine> {
  const boot: Partial<BootSettings> = {
    // Test runners start a worker for each CPU that they see, and a node may have a hundred.
    cpus: Math.min(spec.cpus ?? settings.cpus, settings.cpus),
    processes: settings.limits.processes,
  };
  const id = newMachineId();
  const plan: PodPlan = {
    id,
    runId: spec.runId,
    state: spec.purpose === 'keep' ? 'kept' : 'running',
    owner: ownerIds().own,
    image: base.image,
    arch: base.survey.arch,
    capabilities: capabilitiesFor(spec),
    closesNetwork: !settings.allowsOpenNetwork,
  };
  const pod = await startPod(cluster, plan, settings, spec.signal);
  const node = nodeAddressesOf(pod);
  let pipe: GuestPipe | undefined;
  let machine: Machine | undefined;
  try {
    const mustNotReach = settings.allowsOpenNetwork ? [] : [...node, ...base.apiAddresses];
    const command = claiming(receiveScript(kit.files), bootCommand(spec, { ...boot, mustNotReach }));
    const opened = await execIn(cluster, id, command);
    pipe = opened;
    // If this fails, the connection below reports why.
    await inTime(() => sendFiles(opened, kit.files), kitMs, spec.signal).catch(() => opened.destroy());
    const connection = opened.connect(id, { serve: spec.network });
    const sandbox: Sandbox = {
      commit: (key, record) => layers.commit(connection, key, record),
      keep: async () => {},
      destroy: () => discardPod(cluster, id),
    };
    keepInTouch(connection);
    machine = await startMachine(connection, sandbox, spec);
    await layers.furnish(connection, kit.folders, spec);
    return machine;
  } catch (error) {
    pipe?.destroy();
    await (machine?.stop() ?? discardPod(cluster, id));
    spec.signal?.throwIfAborted();
    const complaint = pipe?.complaint ?? '';
    if (!complaint.includes(bootComplaints.openNetwork)) throw error;
    throw openNetwork(
      pod,
      node.some((address) => complaint.includes(address)),
    );
  }
}
