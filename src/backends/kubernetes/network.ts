// A network policy always lets a pod reach its own node, so the pod closes that way itself.
import type { V1Pod } from '@kubernetes/client-node';
import { TwinError } from '../../support/errors.js';
import { systemPath } from '../../support/guest-paths.js';
import { authorityOf } from '../../support/network/host.js';

/** Every node listens here. */
const KUBELET_PORT = 10250;
const SIOCSIFFLAGS = '0x8914';

/**
 * Takes every interface but loopback down, before the machine's container starts. Debian and Ubuntu images
 * have Perl even where they lack `ip`. A failure is left for the probe to find.
 */
export const closeNetworkScript = `PATH=${systemPath.join(':')}
while IFS=': ' read -r name _; do
  case $name in lo|*'|'*|face) continue ;; esac
  ip link set dev "$name" down ||
    perl -e 'socket(S, 2, 2, 0); ioctl(S, ${SIOCSIFFLAGS}, $down = pack("a16 x24", $ARGV[0]))' "$name"
done < /proc/net/dev
exit 0`;

/** `host:port` addresses at which a pod would find its own node. */
export function nodeAddressesOf({ status }: V1Pod): string[] {
  const hosts = new Set([status?.hostIP, ...(status?.hostIPs ?? []).map(({ ip }) => ip)]);
  return [...hosts].flatMap((host) => (host ? authorityOf(host, KUBELET_PORT) : []));
}

export function openNetwork({ metadata, spec }: V1Pod, isNode: boolean): TwinError {
  const reached = isNode ? 'its own node' : 'the API server';
  const cure = spec?.initContainers?.length
    ? 'It could not take its own network down, for which TWIN_IMAGE needs `ip` or `perl`.'
    : "It may not take its own network down: apply twin's deploy/kubernetes/namespaces.yaml and admission-policy.yaml.";
  return new TwinError('open-network', `a pod in the namespace ${metadata?.namespace} can reach ${reached}`, {
    hint: `${cure} To run strangers' code anyway, set TWIN_POD_OPEN_NETWORK=allow.`,
  });
}
