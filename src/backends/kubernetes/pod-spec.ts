import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { systemPath } from '../../support/guest-paths.js';
import { shellCommand } from '../../support/shell.js';
import type { GuestSystem, MachineInfo } from '../backend.js';
import { megabyte } from '../limits.js';
import { closeNetworkScript } from './network.js';
import type { PodSettings } from './settings.js';

/** The shipped network policy selects pods by `machine`. */
export const labels = { machine: 'twin/machine', owner: 'twin/owner', state: 'twin/state' } as const;
export const runAnnotation = 'twin/run';
export const containerName = 'machine';
export const podName = (id: string): string => `twin-${id}`;

const claim = '/dev/shm/.twin-claimed';

// It collects orphans, and ends the pod when its claimant has gone, or when none comes in a minute.
const firstProcess = `trap exit TERM; PATH=${systemPath.join(':')}; claimant= waits=0
while :; do
  [ -z "$claimant" ] && [ -s ${claim} ] && read -r claimant < ${claim}
  if [ -n "$claimant" ]; then kill -0 "$claimant"; else [ $((waits += 1)) -le 12 ]; fi || exit 0
  sleep 5 & wait $!
done`;

/** A command for `exec` that ends the pod when it ends, as it does when twin's stream is gone. */
export function claiming(setUp: string, argv: string[]): string[] {
  return ['/bin/sh', '-ec', `trap 'kill 1' EXIT; echo $$ > ${claim}\n${setUp}\n${shellCommand(argv)}`];
}

export interface PodPlan extends MachineInfo {
  owner: string;
  image: string;
  capabilities?: string[];
  closesNetwork?: boolean;
  /** Unset until twin has seen the image on a node. */
  arch?: GuestSystem['arch'];
}

export function podFor(plan: PodPlan, { limits, cpus, deadlineHours, runtimeClass }: PodSettings): V1Pod {
  const mebibytes = (bytes: number): string => `${Math.ceil(bytes / megabyte)}Mi`;
  const arch = plan.arch && { 'kubernetes.io/arch': plan.arch === 'x64' ? 'amd64' : 'arm64' };
  const container = (name: string, script: string, capabilities: string[] | undefined): V1Container => ({
    name,
    image: plan.image,
    imagePullPolicy: 'IfNotPresent',
    command: ['/bin/sh', '-c', script.replaceAll('$', '$$$$')],
    env: [{ name: 'NODE_OPTIONS', value: '' }],
    workingDir: '/',
    volumeMounts: [{ name: 'shm', mountPath: '/dev/shm' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'], add: capabilities } },
    resources: {
      requests: {
        cpu: `${cpus * 125}m`,
        memory: mebibytes(limits.memoryBytes / 4),
        'ephemeral-storage': '0',
      },
      limits: {
        cpu: String(cpus),
        memory: mebibytes(limits.memoryBytes),
        'ephemeral-storage': mebibytes(limits.diskBytes),
      },
    },
  });
  return {
    metadata: {
      name: podName(plan.id),
      labels: {
        'app.kubernetes.io/managed-by': 'twin',
        [labels.machine]: plan.id,
        [labels.owner]: plan.owner,
        [labels.state]: plan.state,
      },
      annotations: { [runAnnotation]: plan.runId },
    },
    spec: {
      restartPolicy: 'Never',
      activeDeadlineSeconds: deadlineHours * 3600,
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      hostname: 'twin',
      // The agent answers name lookups, on port 53.
      dnsPolicy: 'None',
      dnsConfig: { nameservers: ['127.0.0.53'] },
      nodeSelector: { 'kubernetes.io/os': 'linux', ...arch },
      runtimeClassName: runtimeClass,
      securityContext: {
        runAsUser: 0,
        runAsGroup: 0,
        seccompProfile: { type: 'RuntimeDefault' },
        sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }],
      },
      volumes: [{ name: 'shm', emptyDir: { medium: 'Memory' } }],
      initContainers: plan.closesNetwork
        ? [container('close-network', closeNetworkScript, ['NET_ADMIN'])]
        : undefined,
      containers: [container(containerName, firstProcess, plan.capabilities)],
    },
  };
}
