import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { messageOf, TwinError } from '../errors.js';
import { canonicalHost } from './address.js';
import { trustedContext } from './ca-bundle.js';
import { authorityOf } from './host.js';
import { type AccessPolicy, isNamedBy, refusalError, resolveAllowed } from './policy.js';
import { proxyFor, tunnel } from './upstream-proxy.js';

const CONNECT_TIMEOUT_MS = 30_000;

interface ConnectOptions {
  /** Gives up connecting. An open connection is the caller's to close. */
  signal?: AbortSignal;
  /** Chooses between `HTTP_PROXY` and `HTTPS_PROXY`. By default the port does. */
  protocol?: string;
}

/** A TCP connection to an address that the policy allows. Throws `address-refused` or `network`. */
export async function connectAllowed(
  name: string,
  port: number,
  policy: AccessPolicy,
  options: ConnectOptions = {},
): Promise<Socket> {
  const host = canonicalHost(name) ?? name;
  const proxy = proxyFor(host, port, options.protocol ?? (port === 80 ? 'http:' : 'https:'));
  // Behind a proxy there may be no DNS. Only a name that the user chose is left for the proxy to resolve.
  const targets =
    proxy && isNamedBy(policy, host, port) ? [host] : await checkedAddresses(host, port, policy);
  options.signal?.throwIfAborted();
  const attempt = new AbortController();
  const giveUp = (): void => attempt.abort();
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  options.signal?.addEventListener('abort', giveUp);
  try {
    if (!proxy) return await connectDirectly(host, port, targets, attempt.signal);
    const target = targets.find((address) => isIP(address) === 4) ?? targets[0] ?? '';
    return await tunnel(proxy, authorityOf(target, port), attempt.signal);
  } catch (cause) {
    options.signal?.throwIfAborted();
    const why = attempt.signal.aborted ? 'no answer' : messageOf(firstOf(cause));
    throw new TwinError('network', `could not connect to ${authorityOf(host, port)}: ${why}`, {
      hint: 'Check your connection, and HTTPS_PROXY if you are behind a proxy.',
      cause,
    });
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener('abort', giveUp);
  }
}

/** The connection as the URL needs it: for `https:`, within TLS and with the host's certificate checked. */
export async function securedFor(url: URL, socket: Socket, signal?: AbortSignal): Promise<Socket> {
  if (url.protocol === 'http:') return socket;
  const host = canonicalHost(url.hostname) ?? url.hostname;
  const servername = isIP(host) ? undefined : host;
  const secure = connectTls({ socket, host, servername, secureContext: trustedContext() });
  try {
    await once(secure, 'secureConnect', { signal });
    return secure;
  } catch (error) {
    secure.destroy();
    throw error;
  }
}

async function checkedAddresses(host: string, port: number, policy: AccessPolicy): Promise<string[]> {
  const resolution = await resolveAllowed(host, port, policy);
  if (!resolution.allowed) throw refusalError(host, port, resolution.reason);
  return resolution.addresses;
}

async function connectDirectly(
  host: string,
  port: number,
  addresses: string[],
  signal: AbortSignal,
): Promise<Socket> {
  const answer = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host,
    port,
    signal,
    noDelay: true,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 2000,
    lookup: (_name, _options, done) => setImmediate(done, null, answer),
  });
  await once(socket, 'connect');
  return socket;
}

function firstOf(error: unknown): unknown {
  return error instanceof AggregateError ? error.errors[0] : error;
}
