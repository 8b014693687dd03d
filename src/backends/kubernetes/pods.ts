import { setTimeout as sleep } from 'node:timers/promises';
import { type V1Pod, Watch } from '@kubernetes/client-node';
import { hasErrorCode, messageOf, TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { unusableImage } from '../remote/survey.js';
import type { Cluster } from './cluster.js';
import { labels, type PodPlan, podFor, podName } from './pod-spec.js';
import type { PodSettings } from './settings.js';

/** A pod that has a node may have a large image to pull. */
const pullMs = 15 * 60_000;
const lookAgainMs = 2000;
const hopeless = /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainerConfigError|RunContainerError)/;

/** Resolves once the pod runs. If it does not, it is deleted. */
export async function startPod(
  cluster: Cluster,
  plan: PodPlan,
  settings: PodSettings,
  signal?: AbortSignal,
): Promise<V1Pod> {
  const startBy = Date.now() + settings.startSeconds * 1000;
  try {
    await create(cluster, podFor(plan, settings), startBy, signal).catch((error) => {
      // A namespace may forbid the capability. Its network may still be closed, which the probe will tell.
      if (!plan.closesNetwork || !hasErrorCode(error, 'cluster-400', 'cluster-403', 'cluster-422'))
        throw error;
      return create(cluster, podFor({ ...plan, closesNetwork: false }, settings), startBy, signal);
    });
    for (;;) {
      const pod = await nextState(cluster, plan.id, signal);
      if (isReady(pod)) return pod;
      checkProgress(pod, plan.image, startBy);
    }
  } catch (error) {
    await discardPod(cluster, plan.id);
    signal?.throwIfAborted();
    throw error;
  }
}

/** Does not wait for the node. If the cluster is out of reach, the pod still ends once its stream has. */
export async function discardPod(cluster: Cluster, id: string): Promise<void> {
  await deletePod(cluster, id, 0).catch(() => {});
}

/** Resolves once the pod's node has confirmed its end. */
export async function stopPod(cluster: Cluster, id: string): Promise<void> {
  await deletePod(cluster, id, 1);
  for (const giveUpAt = Date.now() + 120_000; await readPod(cluster, id); await sleep(200)) {
    if (Date.now() < giveUpAt) continue;
    throw new TwinError('not-stopped', `the node of pod ${podName(id)} has not confirmed its end`, {
      hint: `See \`kubectl describe pod -n ${cluster.namespace} ${podName(id)}\`.`,
    });
  }
}

/** The pods of all users that have not ended. On the way, it deletes those that have. */
export async function livePods(cluster: Cluster): Promise<V1Pod[]> {
  const { items } = await cluster.ask('list pods', () =>
    cluster.core.listNamespacedPod({ namespace: cluster.namespace, labelSelector: labels.machine }),
  );
  await Promise.all(items.filter(hasEnded).map((pod) => discardPod(cluster, machineIdOf(pod))));
  return items.filter((pod) => !hasEnded(pod));
}

export function machineIdOf(pod: V1Pod): string {
  return pod.metadata?.labels?.[labels.machine] ?? '';
}

/** A full quota is a queue like any other. */
async function create(cluster: Cluster, body: V1Pod, startBy: number, signal?: AbortSignal): Promise<void> {
  for (; ; await sleep(lookAgainMs, undefined, { signal })) {
    signal?.throwIfAborted();
    try {
      await cluster.ask('create a pod', () =>
        cluster.core.createNamespacedPod({ namespace: cluster.namespace, body }),
      );
      return;
    } catch (error) {
      const isBusy =
        hasErrorCode(error, 'cluster-429') || /exceeded quota|resourcequotas/.test(messageOf(error));
      if (!isBusy) throw error;
      if (Date.now() > startBy) throw unschedulable(messageOf(error));
    }
  }
}

/** The pod as soon as it is ready, or else as it is after a short while. */
async function nextState(cluster: Cluster, id: string, signal?: AbortSignal): Promise<V1Pod> {
  const path = `/api/v1/namespaces/${cluster.namespace}/pods`;
  const query = { fieldSelector: `metadata.name=${podName(id)}` };
  const ready = new AbortController();
  const onChange = (_type: string, pod: V1Pod): void => (isReady(pod) ? ready.abort(pod) : undefined);
  const watching = new Watch(cluster.config).watch(path, query, onChange, () => {});
  const woken = AbortSignal.any([ready.signal, ...(signal ? [signal] : [])]);
  await sleep(lookAgainMs, undefined, { signal: woken }).catch(() => {});
  watching.then((watch) => watch.abort()).catch(() => {});
  signal?.throwIfAborted();
  const pod: V1Pod | null = ready.signal.reason ?? (await readPod(cluster, id));
  if (!pod) throw new TwinError('machine-lost', `machine ${id} was lost: its pod was deleted`);
  return pod;
}

function checkProgress({ spec, status }: V1Pod, image: string, startBy: number): void {
  const unfinished = status?.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode !== 0);
  const { waiting, terminated } = (unfinished ?? status?.containerStatuses?.[0])?.state ?? {};
  const state = waiting ?? terminated ?? status;
  const why = printable(state?.message ?? state?.reason ?? 'no reason was given');
  if (terminated || hopeless.test(waiting?.reason ?? '')) throw unusableImage(image, why);
  if (hasEnded({ status }) || Date.now() > startBy + pullMs) {
    throw new TwinError('no-pod', `a pod did not start: ${why}`, { hint: 'See `kubectl get events`.' });
  }
  if (spec?.nodeName || Date.now() < startBy) return;
  throw unschedulable(status?.conditions?.find(({ type }) => type === 'PodScheduled')?.message ?? why);
}

function unschedulable(why: string): TwinError {
  return new TwinError('unschedulable', `the cluster has no room for a pod: ${printable(why)}`, {
    hint: 'Add nodes, lower TWIN_POD_CPUS or TWIN_MAX_MEMORY_MB, or wait longer with TWIN_POD_START_SECONDS.',
  });
}

function readPod(cluster: Cluster, id: string): Promise<V1Pod | null> {
  const pod = { name: podName(id), namespace: cluster.namespace };
  return cluster.ask('read a pod', () => cluster.core.readNamespacedPod(pod)).catch(ifGone);
}

function deletePod(cluster: Cluster, id: string, gracePeriodSeconds: number): Promise<V1Pod | null> {
  const pod = { name: podName(id), namespace: cluster.namespace, gracePeriodSeconds };
  return cluster.ask('delete a pod', () => cluster.core.deleteNamespacedPod(pod)).catch(ifGone);
}

function ifGone(error: unknown): null {
  if (hasErrorCode(error, 'cluster-404')) return null;
  throw error;
}

function isReady({ status }: V1Pod): boolean {
  return Boolean(status?.containerStatuses?.[0]?.state?.running);
}

function hasEnded({ status }: V1Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}
