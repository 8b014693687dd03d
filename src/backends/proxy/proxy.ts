import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { hasErrorCode, messageOf } from '../../support/errors.js';
import { parseEndpoint, portOf } from '../../support/network/address.js';
import { connectAllowed, securedFor } from '../../support/network/connect.js';
import type { NetworkPolicy } from '../backend.js';
import { splice } from '../guest/channels.js';
import type { PrivateRegistries } from './private-registries.js';

const hopHeaders = ['host', 'connection', 'keep-alive', 'proxy-connection', 'proxy-authorization', 'upgrade'];

const maxConnections = 512;
const established = 'HTTP/1.1 200 Connection established\r\n\r\n';

/** A machine's only way out. It listens nowhere: connections are handed to it. */
export class Gateway {
  private readonly server = createServer({ requestTimeout: 0 });
  /** The connections that end here instead of at a registry, with that registry's origin. */
  private readonly origins = new WeakMap<Duplex, string>();
  private connections = 0;

  constructor(
    private readonly policy: NetworkPolicy,
    private readonly onRefused: (host: string) => void,
    private readonly privateRegistries?: PrivateRegistries,
  ) {
    this.server.on('request', (incoming, response) => this.forward(incoming, response));
    this.server.on('connect', (incoming, client, head) => this.connect(incoming.url ?? '', client, head));
  }

  /** Serves a client that speaks the HTTP proxy protocol. */
  accept(client: Duplex): void {
    this.server.emit('connection', client);
  }

  /** Serves a client that believes it has reached the host itself. */
  tunnel(host: string, port: number, client: Duplex): void {
    const origin = this.privateRegistries?.originAt(host, port);
    if (origin) this.standIn(origin, client);
    else {
      this.open(host, port, client).then(
        (upstream) => splice(client, upstream),
        () => client.destroy(),
      );
    }
  }

  /** A login can only be added to a request that the proxy reads. */
  private standIn(origin: string, client: Duplex): void {
    const plain =
      this.privateRegistries?.unwrap(
        origin,
        client.on('error', () => {}),
      ) ?? client;
    this.origins.set(plain, origin);
    this.accept(plain);
  }

  private async connect(authority: string, client: Duplex, head: Buffer): Promise<void> {
    const target = parseEndpoint(authority);
    try {
      if (!target?.port) throw new Error('CONNECT needs a host and a port');
      const origin = this.privateRegistries?.originAt(target.host, target.port);
      if (origin) {
        client.write(established);
        if (head.length > 0) client.unshift(head);
        return this.standIn(origin, client);
      }
      const upstream = await this.open(target.host, target.port, client);
      client.write(established);
      upstream.write(head);
      splice(client, upstream);
    } catch (error) {
      const status = isRefusal(error) ? '403 Refused by twin' : '502 Bad Gateway';
      client.resume().end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n${messageOf(error)}\n`);
    }
  }

  private async forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const url = this.urlOf(incoming);
      const read = this.privateRegistries?.readOf(incoming.method, url);
      if (read) return await this.privateRegistries?.answer(url, read, incoming, response);
      const socket = await this.open(url.hostname, portOf(url), response, url.protocol);
      response.once('close', () => socket.destroy());
      const upstream = await securedFor(url, socket);
      const answer = await new Promise<IncomingMessage>((resolve, reject) => {
        const outgoing = (url.protocol === 'https:' ? secureRequest : request)(url, {
          method: incoming.method,
          headers: endToEnd(incoming),
          defaultPort: url.protocol === 'https:' ? 443 : 80,
          createConnection: () => upstream,
        });
        incoming.pipe(outgoing.on('response', resolve).on('error', reject));
      });
      await pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer)));
    } catch (error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(isRefusal(error) ? 403 : 502).end(`${messageOf(error)}\n`);
    }
  }

  private urlOf({ socket, url: target = '' }: IncomingMessage): URL {
    const origin = this.origins.get(socket);
    if (origin && target.startsWith('/')) return new URL(origin + target);
    const url = URL.parse(target);
    if (url?.protocol === 'http:') return url;
    throw new Error('this proxy takes http:// URLs, and CONNECT for the rest');
  }

  private async open(
    host: string,
    port: number,
    client: Duplex | ServerResponse,
    protocol?: string,
  ): Promise<Socket> {
    if (this.connections >= maxConnections) throw new Error('too many connections are open');
    this.connections++;
    const gone = new AbortController();
    const abort = (): void => gone.abort();
    if (client.destroyed) abort();
    client.once('close', abort);
    try {
      const upstream = await connectAllowed(host, port, this.policy, { signal: gone.signal, protocol });
      upstream.allowHalfOpen = true;
      return upstream.on('error', () => {}).once('close', () => this.connections--);
    } catch (error) {
      this.connections--;
      if (isRefusal(error)) this.onRefused(host);
      throw error;
    } finally {
      client.off('close', abort);
    }
  }
}

function isRefusal(error: unknown): boolean {
  return hasErrorCode(error, 'address-refused');
}

function endToEnd({ headersDistinct }: IncomingMessage): Record<string, string[] | undefined> {
  return Object.fromEntries(Object.entries(headersDistinct).filter(([name]) => !hopHeaders.includes(name)));
}
