import { hasErrorCode } from '../../support/errors.js';
import type { AttachedMachine, Backend, MachineInfo, NetworkPolicy } from '../backend.js';
import { notRunning } from '../guest/machine.js';
import { attachCommand } from '../guest/runtime.js';
import { ArchiveLayers } from '../remote/archive-layers.js';
import { keepInTouch } from '../remote/boot.js';
import { kitFor } from '../remote/kit.js';
import { ownerIds } from '../remote/owner.js';
import { remembered } from '../remote/remembered.js';
import { describeBase, systemOf } from './base.js';
import { Cluster } from './cluster.js';
import { execIn } from './exec.js';
import { forkPod } from './fork.js';
import { labels, runAnnotation } from './pod-spec.js';
import { livePods, machineIdOf, stopPod } from './pods.js';
import { podSettings } from './settings.js';

/** Machines are pods. Layers stay in twin's cache, where no pod can change them, and are sent to each. */
export function createKubernetesBackend(): Backend {
  const settings = podSettings();
  const layers = new ArchiveLayers('kubernetes');
  const cluster = remembered(async () => new Cluster());
  const base = remembered(async () => {
    // Listing proves the credentials, and clears away pods that have ended.
    await livePods(await cluster());
    return describeBase(await cluster(), settings);
  });
  const kit = remembered(async () => kitFor((await base()).survey, { isContainer: true }));
  return {
    name: 'kubernetes',
    system: async () => systemOf(await base(), settings),
    fork: async (spec) =>
      forkPod({ settings, layers, cluster: await cluster(), base: await base(), kit: await kit() }, spec),
    findLayer: async (key) => layers.find(key),
    listLayers: async () => layers.list(),
    removeLayer: async (key) => layers.remove(key),
    list: async () => list(await cluster()),
    attach: async (id, serve) => attach(await cluster(), id, serve),
    stop: async (id) => stopPod(await cluster(), id),
  };
}

async function list(cluster: Cluster): Promise<MachineInfo[]> {
  const owners = ownerIds().all;
  return (await livePods(cluster))
    .filter(({ metadata }) => owners.includes(metadata?.labels?.[labels.owner] ?? ''))
    .map((pod) => ({
      id: machineIdOf(pod),
      runId: pod.metadata?.annotations?.[runAnnotation] ?? '',
      state: pod.metadata?.labels?.[labels.state] === 'kept' ? 'kept' : 'running',
    }));
}

async function attach(
  cluster: Cluster,
  id: string,
  serve: NetworkPolicy | undefined,
): Promise<AttachedMachine> {
  const pipe = await execIn(cluster, id, attachCommand).catch((error) => {
    throw hasErrorCode(error, 'cluster-400', 'cluster-404') ? notRunning(id) : error;
  });
  const connection = await pipe.attach(id, serve);
  keepInTouch(connection);
  return connection;
}
