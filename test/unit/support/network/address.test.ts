import { expect, test } from 'vitest';
import { canonicalHost, isPublicAddress } from '../../../../src/support/network/address.js';
import { isNamedBy } from '../../../../src/support/network/policy.js';
import { registryUrls } from '../../../../src/support/network/registries.js';
import { proxyFor } from '../../../../src/support/network/upstream-proxy.js';
import { publicRegistries } from '../../../support/registries.js';

// Pure functions only: nothing here resolves a name or connects.
const words = (text) => text.split(/\s+/);

test.each(
  words(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.1 0x7f.1 0177.0.0.1 2130706433 169.254.169.254 168.63.129.16
    172.31.0.1 192.0.0.8 192.0.2.1 192.168.0.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 [::1]
    ::127.0.0.1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1
    fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 100::1 example.com`),
)('%s is not a public address', (address) => expect(isPublicAddress(address)).toBe(false));

test.each(words('8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::'))(
  '%s is a public address',
  (address) => expect(isPublicAddress(address)).toBe(true),
);

test("this computer's own addresses and their neighbours are not public", () => {
  const own = ['127.0.0.1/8', '8.8.4.4/24', '2606:4700:1:2::7/128', 'fe80::1/64', '10.8.0.2/0'];
  const asked = words(`8.8.4.4 8.8.4.9 ::ffff:8.8.4.4 64:ff9b::808:404 2606:4700:1:2::7 2606:4700:1:2::8
    8.8.8.8 2606:4700:1:3::7`);
  expect(asked.filter((address) => isPublicAddress(address, own))).toEqual(['8.8.8.8', '2606:4700:1:3::7']);
});

test('a host has one spelling, and nothing else passes for a host', () => {
  expect(words('Example.COM. 0x7f.1 [::FFFF:7f00:1] 0:0::1').map(canonicalHost)).toEqual(
    words('example.com 127.0.0.1 127.0.0.1 ::1'),
  );
  for (const text of ['', 'a@b', 'a/b', 'a:80', 'a\r\nb', 'a#b']) expect(canonicalHost(text)).toBeNull();
});

test('an allowed host covers its name only, and its port if it has one', () => {
  const policy = {
    publicAddresses: false,
    registries: [],
    allowedHosts: ['A.test', 'b.test:8080', '[::1]:81'],
  };
  const asked = [
    ['a.test', 1],
    ['x.a.test', 1],
    ['b.test', 8080],
    ['b.test', 80],
    ['::1', 81],
    ['::1', 82],
  ];
  expect(asked.map(([host, port]) => isNamedBy(policy, host, port))).toEqual([
    true,
    false,
    true,
    false,
    true,
    false,
  ]);
});

test('a public registry brings its companion host, and a mirror does not', () => {
  const hosts = (registries) => registryUrls(registries).length;
  expect(hosts(publicRegistries)).toBe(10);
  expect(hosts({ ...publicRegistries, python: ['https://mirror.test/'] })).toBe(9);
});

test.each([
  ['a.corp.test', 443, false],
  ['corp.test', 443, false],
  ['notcorp.test', 443, true],
  ['b.test', 8443, false],
  ['b.test', 443, true],
  ['10.1.2.3', 443, false],
  ['2606:4700::1', 443, true],
  ['localhost', 443, false],
])('under NO_PROXY, %s:%i uses the proxy: %s', (host, port, proxied) => {
  const env = { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY: '.corp.test, b.test:8443,10.0.0.0/8' };
  expect(proxyFor(host, port, 'https:', env)?.host).toBe(proxied ? 'proxy.test:3128' : undefined);
});
