import { TwinError } from '../../support/errors.js';
import type { ForkSpec, Machine } from '../backend.js';
import { newMachineId, type Sandbox, startMachine } from '../guest/machine.js';
import type { ArchiveLayers } from '../remote/archive-layers.js';
import { bootCommand, keepInTouch } from '../remote/boot.js';
import { bootComplaints } from '../remote/boot-settings.js';
import type { GuestPipe } from '../remote/guest-pipe.js';
import { inTime } from '../remote/in-time.js';
import type { Kit } from '../remote/kit.js';
import { ownerIds } from '../remote/owner.js';
import { capabilitiesFor } from '../remote/second-user.js';
import { receiveScript, sendFiles } from '../remote/shell-upload.js';
import type { Base } from './base.js';
import type { Cluster } from './cluster.js';
import { execIn } from './exec.js';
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
  const boot = bootCommand(spec, {
    // Test runners start a worker for each CPU that they see, and a node may have a hundred.
    cpus: Math.min(spec.cpus ?? settings.cpus, settings.cpus),
    processes: settings.limits.processes,
    mustNotReach: settings.allowsOpenNetwork ? [] : base.apiAddresses,
  });
  const command = claiming(receiveScript(kit.files), boot);
  const id = newMachineId();
  const plan: PodPlan = {
    id,
    runId: spec.runId,
    state: spec.purpose === 'keep' ? 'kept' : 'running',
    owner: ownerIds().own,
    image: base.image,
    arch: base.survey.arch,
    capabilities: capabilitiesFor(spec),
  };
  await startPod(cluster, plan, settings, spec.signal);
  let pipe: GuestPipe | undefined;
  let machine: Machine | undefined;
  try {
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
    throw pipe?.complaint.includes(bootComplaints.openNetwork) ? openNetwork(cluster) : error;
  }
}

function openNetwork({ namespace }: Cluster): TwinError {
  const message = `a pod in the namespace ${namespace} can reach the API server, so no network policy holds it back`;
  return new TwinError('open-network', message, {
    hint:
      "Apply twin's deploy/kubernetes/network-policy.yaml there, on a network plugin that enforces it. " +
      "To run strangers' code without it, set TWIN_POD_OPEN_NETWORK=allow.",
  });
}
