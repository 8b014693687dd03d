import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

const globalUnicast = ipaddr.IPv6.parseCIDR('2000::/3');
const wellKnownNat64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
// Azure's metadata and DNS service is the one host-only service that stands on a public address.
const AZURE_WIRE_SERVER = '168.63.129.16';

/**
 * Whether an IP address is on the open internet. An IPv6 form of an IPv4 address is judged as that one.
 * `own` lists this computer's addresses with their prefixes. They and their neighbours may be public in
 * form, as is usual with IPv6, yet are reached from inside the firewall.
 */
export function isPublicAddress(text: string, own: string[] = []): boolean {
  const host = canonicalHost(text);
  if (host === null || !isIP(host)) return false;
  const address = ipaddr.parse(host);
  if (own.some((cidr) => isNeighbour(address, cidr))) return false;
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast' && host !== AZURE_WIRE_SERVER;
  const bytes = address.toByteArray();
  if (address.match(wellKnownNat64)) return isPublicAddress(bytes.slice(12).join('.'), own);
  if (address.range() === '6to4') return isPublicAddress(bytes.slice(2, 6).join('.'), own);
  return address.range() === 'unicast' && address.match(globalUnicast);
}

/** A tunnel may claim every address, and DHCPv6 only its own, so the prefix is not taken at its word. */
function isNeighbour(address: ipaddr.IPv4 | ipaddr.IPv6, cidr: string): boolean {
  const [own, bits] = ipaddr.parseCIDR(cidr);
  return own.kind() === address.kind() && address.match(own, own.kind() === 'ipv6' ? 64 : Math.max(bits, 16));
}

/** One spelling for each host, so that `0x7f.1` and `[::ffff:7f00:1]` are both `127.0.0.1`. Null if invalid. */
export function canonicalHost(host: string): string | null {
  if (/[\s/\\?#@%]/.test(host)) return null;
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const name = URL.parse(`http://${bare.includes(':') ? `[${bare}]` : bare}`)?.hostname;
  if (name?.startsWith('[')) return ipaddr.process(name.slice(1, -1)).toString();
  return name?.replace(/\.$/, '') || null;
}

interface Endpoint {
  host: string;
  /** Null stands for any port. */
  port: number | null;
}

/** Reads `host`, `host:port`, `[v6]:port` or a bare IPv6 address. */
export function parseEndpoint(text: string): Endpoint | null {
  const [, name = text, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text) ?? [];
  const host = canonicalHost(name);
  return host === null ? null : { host, port: port ? Number(port) : null };
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
}
