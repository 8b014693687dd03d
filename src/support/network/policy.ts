import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { TwinError } from '../errors.js';
import { canonicalHost, isPublicAddress, parseEndpoint, portOf } from './address.js';
import { authorityOf } from './host.js';

export interface AccessPolicy {
  publicAddresses: boolean;
  /** Base URLs, reachable wherever they resolve to. */
  registries: string[];
  /** `host` or `host:port`, private ones too. */
  allowedHosts: string[];
}

type Resolution = { allowed: true; addresses: string[] } | { allowed: false; reason: string };

/** The addresses that may be connected to. Use these and never the name, whose next answer may differ. */
export async function resolveAllowed(name: string, port: number, policy: AccessPolicy): Promise<Resolution> {
  const host = canonicalHost(name);
  if (host === null || !Number.isInteger(port) || port < 1 || port > 65535) {
    return { allowed: false, reason: 'it is not a valid host and port' };
  }
  if (isNamedBy(policy, host, port)) return { allowed: true, addresses: await addressesOf(host) };
  // Refused before any look-up, because a DNS question can itself carry data out.
  if (!policy.publicAddresses) {
    return { allowed: false, reason: 'it is neither a configured registry nor an allowed host' };
  }
  const addresses = await addressesOf(host);
  const own = Object.values(networkInterfaces()).flatMap((all = []) => all.flatMap(({ cidr }) => cidr ?? []));
  const inner = addresses.filter((address) => !isPublicAddress(address, own));
  const excepted = inner.length > 0 ? await registryAddresses(policy, port) : [];
  const usable = addresses.filter((address) => !inner.includes(address) || excepted.includes(address));
  if (usable.length > 0) return { allowed: true, addresses: usable };
  // A machine is told the reason, and must not learn what the names of the user's network stand for.
  return { allowed: false, reason: 'it is a loopback, private, link-local or reserved address' };
}

/** Whether the user chose this very host, as a registry or an allowed host. */
export function isNamedBy(policy: AccessPolicy, host: string, port: number): boolean {
  return (
    registryHosts(policy, port).includes(host) ||
    policy.allowedHosts
      .map(parseEndpoint)
      .some((entry) => entry?.host === host && (entry.port ?? port) === port)
  );
}

export function refusalError(host: string, port: number, reason: string): TwinError {
  return new TwinError('address-refused', `twin refused to connect to ${authorityOf(host, port)}: ${reason}`);
}

function registryHosts(policy: AccessPolicy, port: number): string[] {
  return policy.registries.flatMap((registry) => {
    const url = URL.parse(registry);
    return (url && portOf(url) === port && canonicalHost(url.hostname)) || [];
  });
}

async function registryAddresses(policy: AccessPolicy, port: number): Promise<string[]> {
  const answers = await Promise.allSettled([...new Set(registryHosts(policy, port))].map(addressesOf));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

async function addressesOf(host: string): Promise<string[]> {
  try {
    return (await lookup(host, { all: true })).flatMap(({ address }) => canonicalHost(address) ?? []);
  } catch (cause) {
    throw new TwinError('network', `the name ${host} could not be resolved`, {
      hint: 'Check the name and your connection.',
      cause,
    });
  }
}
