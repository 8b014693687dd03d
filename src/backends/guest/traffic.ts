import type { NetworkPolicy } from '../backend.js';
import type { Channel } from './channels.js';
import { fieldsOf, type NetworkRequest } from './protocol.js';

const maxRefusedHosts = 50;
const hostPattern = /^[\w.:[\]-]{1,253}$/;

/** The host's end of one machine's network. */
export interface Traffic {
  request: NetworkRequest;
  accept(request: unknown, channel: Channel): void;
  refusedHosts(): string[];
}

/**
 * An offline machine gets no proxy variables, since they change what HTTP clients and their mocks do.
 * The hosts that it wants are learned from its name lookups.
 */
export async function carryTraffic(policy: NetworkPolicy): Promise<Traffic> {
  const refused = new Set<string>();
  const refuse = (host: string): void => {
    if (refused.size < maxRefusedHosts && hostPattern.test(host)) refused.add(host);
  };
  const online = policy.publicAddresses || policy.registries.length + policy.allowedHosts.length > 0;
  const settings = online ? await import('../proxy/settings.js') : undefined;
  const gateway = online ? new (await import('../proxy/proxy.js')).Gateway(policy, refuse) : undefined;
  return {
    request: settings?.networkRequest(policy) ?? { op: 'network', proxy: false, env: {}, forwards: [] },
    refusedHosts: () => [...refused],
    accept(request, channel) {
      const { op, host, port } = fieldsOf(request);
      if (op === 'proxy' && gateway) gateway.accept(channel);
      else if (typeof host !== 'string' || !hostPattern.test(host)) channel.destroy();
      else if (op === 'tunnel' && gateway && typeof port === 'number') gateway.tunnel(host, port, channel);
      else if (op === 'lookup') {
        const ports = settings?.portsFor(host, policy) ?? [];
        if (ports.length === 0 && !host.endsWith('.arpa')) refuse(host);
        channel.finish(ports);
      } else channel.destroy();
    },
  };
}
