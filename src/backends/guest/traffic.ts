import { recordOf } from '../../support/shapes.js';
import type { NetworkPolicy } from '../backend.js';
import type { Channel } from './channels.js';
import type { NetworkRequest } from './protocol.js';

const maxRefusedHosts = 50;
const hostPattern = /^[\w.:[\]-]{1,253}$/;

const offlineRequest: NetworkRequest = {
  op: 'network',
  proxy: false,
  preferProxy: false,
  env: {},
  proxyEnv: {},
  forwards: [],
};

/** The host's end of one machine's network. */
export interface Traffic {
  request: NetworkRequest;
  accept(request: unknown, channel: Channel): void;
  refusedHosts(): string[];
}

/**
 * Proxy variables change what HTTP clients and their mocks do, so a machine that runs tests gets them only
 * where its name lookups cannot lead it to the proxy. Those lookups also tell which hosts it wanted.
 */
export async function carryTraffic(policy: NetworkPolicy, preferProxy: boolean): Promise<Traffic> {
  const refused = new Set<string>();
  const refuse = (host: string): void => {
    if (refused.size < maxRefusedHosts && hostPattern.test(host)) refused.add(host);
  };
  const online = policy.publicAddresses || policy.registries.length + policy.allowedHosts.length > 0;
  const settings = online ? await import('../proxy/settings.js') : undefined;
  const registries =
    policy.registryAuth &&
    (await (
      await import('../proxy/private-registries.js')
    ).PrivateRegistries.open(policy, policy.registryAuth));
  const gateway = online
    ? new (await import('../proxy/proxy.js')).Gateway(policy, refuse, registries)
    : undefined;
  return {
    request: settings?.networkRequest(policy, preferProxy, registries?.identity?.authority) ?? offlineRequest,
    refusedHosts: () => [...refused],
    accept(request, channel) {
      const { op, host, port } = recordOf(request);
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
