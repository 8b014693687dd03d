import { isIP } from 'node:net';
import { parseEndpoint, portOf } from '../../support/network/address.js';
import { isLoopback } from '../../support/network/host.js';
import type { NetworkPolicy } from '../backend.js';
import { caFiles, type NetworkRequest, proxyPort } from '../guest/protocol.js';

const proxyVariables = [
  'http_proxy',
  'https_proxy',
  'HTTP_PROXY',
  'HTTPS_PROXY',
  // Yarn 2 and later read none of the usual ones.
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
];
const caVariables = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
  'GIT_SSL_CAINFO',
];
const loopbackNames = ['localhost', '127.0.0.1', '::1'];
const webPorts = [80, 443];

/** How a machine is set up to use the proxy. */
export function networkRequest(
  policy: NetworkPolicy,
  preferProxy: boolean,
  authority?: string,
): NetworkRequest {
  const named = namedEndpoints(policy);
  const forwards = named.flatMap(({ host, port }) => (port && isLoopback(host) ? [{ host, port }] : []));
  // A loopback host that is allowed at every port can only be told from the machine's own by the proxy.
  const direct = loopbackNames.filter((name) => !named.some(({ host, port }) => host === name && !port));
  const noProxy = [...direct, '0.0.0.0'].join(',');
  const proxyEnv = {
    ...Object.fromEntries(proxyVariables.map((name) => [name, `http://127.0.0.1:${proxyPort}`])),
    no_proxy: noProxy,
    NO_PROXY: noProxy,
  };
  const env = Object.fromEntries(
    caVariables.map((name) => [name, authority ? caFiles.extended : caFiles.hosts]),
  );
  // No name lookup leads to an address, or to a port that is not known beforehand.
  const onlyByProxy = named.some(({ host, port }) => !port || (isIP(host) !== 0 && !isLoopback(host)));
  return {
    op: 'network',
    proxy: true,
    preferProxy: preferProxy || onlyByProxy,
    env,
    proxyEnv,
    forwards,
    authority,
  };
}

/** The ports at which a name is worth trying. The address rule decides when a connection is made. */
export function portsFor(host: string, policy: NetworkPolicy): number[] {
  const named = namedEndpoints(policy).filter((endpoint) => endpoint.host === host);
  const ports = named.flatMap(({ port }) => port ?? webPorts);
  return [...new Set(policy.publicAddresses ? [...ports, ...webPorts] : ports)];
}

function namedEndpoints({
  registries,
  allowedHosts,
}: NetworkPolicy): { host: string; port: number | null }[] {
  const urls = registries.flatMap((registry) => URL.parse(registry) ?? []);
  const authorities = urls.map((url) => `${url.hostname}:${portOf(url)}`);
  return [...authorities, ...allowedHosts].flatMap((text) => parseEndpoint(text) ?? []);
}
