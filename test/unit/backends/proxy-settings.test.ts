import { expect, test } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { networkRequest, portsFor } from '../../../src/backends/proxy/settings.js';

const allowing = (...allowedHosts) => networkRequest({ ...offline, allowedHosts }, false);

test.each([
  ['db.test:5432', false],
  ['127.0.0.1:5432', false],
  ['db.test', true],
  ['192.0.2.1:5432', true],
])('allowing %s needs proxy variables: %s', (host, needed) => {
  expect(allowing(host).preferProxy).toBe(needed);
});

test("the machine's own loopback skips the proxy, unless the host's is allowed at every port", () => {
  expect(allowing('localhost:80').proxyEnv.no_proxy).toBe('localhost,127.0.0.1,::1,0.0.0.0');
  expect(allowing('localhost').proxyEnv.no_proxy).toBe('127.0.0.1,::1,0.0.0.0');
});

test('a name is served at the ports that the policy could allow', () => {
  const policy = { ...offline, registries: ['https://mirror.test:8443/npm/'], allowedHosts: ['api.test'] };
  expect(['mirror.test', 'api.test', 'other.test'].map((host) => portsFor(host, policy))).toEqual([
    [8443],
    [80, 443],
    [],
  ]);
  expect(portsFor('other.test', { ...policy, publicAddresses: true })).toEqual([80, 443]);
});
