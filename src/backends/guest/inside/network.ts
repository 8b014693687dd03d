import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { type Multiplexer, resultOf, splice } from '../channels.js';
import { caFiles, type GuestRequest, type NetworkRequest, proxyPort, resolverSettings } from '../protocol.js';
import { serveNames } from './dns.js';

const maxNames = 250;
const resolverFile = '/etc/resolv.conf';

const addresses = new Map<string, Promise<string>>();
let variables: Record<string, string> = {};
let carrier: Multiplexer | undefined;

export function networkVariables(): Record<string, string> {
  return variables;
}

/** From now on, the machine's traffic goes to this connection. */
export async function serveNetwork(request: NetworkRequest, host: Multiplexer): Promise<void> {
  if (request.authority)
    writeFileSync(caFiles.extended, readFileSync(caFiles.hosts, 'utf8') + request.authority);
  const listening = carrier !== undefined;
  carrier = host;
  if (listening) return;
  const [servesNames] = await Promise.all([
    serveNames(addressOf),
    request.proxy && relay('127.0.0.1', proxyPort, { op: 'proxy' }),
    ...request.forwards.map(({ host, port }) =>
      relay(host === 'localhost' ? '127.0.0.1' : host, port, { op: 'tunnel', host, port }),
    ),
  ]);
  const needsProxy = request.proxy && (request.preferProxy || !servesNames || !asksUsForNames());
  variables = { ...request.env, ...(needsProxy && request.proxyEnv) };
}

function asksUsForNames(): boolean {
  return existsSync(resolverFile) && readFileSync(resolverFile, 'utf8') === resolverSettings;
}

/** For programs that ignore proxy variables, a name that may be reached gets a loopback address. */
async function addressOf(host: string): Promise<string | null> {
  const lookup = carrier?.open({ op: 'lookup', host } satisfies GuestRequest);
  const ports = lookup && (await resultOf(lookup).catch(() => null));
  if (!Array.isArray(ports) || ports.length === 0) return null;
  if (!addresses.has(host) && addresses.size < maxNames) {
    const address = `127.77.0.${addresses.size + 1}`;
    const relays = ports.map((port) => relay(address, port, { op: 'tunnel', host, port }));
    addresses.set(
      host,
      Promise.all(relays).then(() => address),
    );
  }
  return addresses.get(host) ?? null;
}

function relay(address: string, port: number, request: GuestRequest): Promise<void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    if (carrier) splice(socket, carrier.open(request));
  });
  return new Promise((resolve) =>
    server.on('error', () => resolve()).listen({ port, host: address, exclusive: true }, resolve),
  );
}
