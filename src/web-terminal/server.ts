import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { listenOn, type Refusal } from '../support/listen.js';
import { type Credentials, Gate } from './gate.js';
import { commonHeaders, type PageAssets, terminalPage } from './page.js';
import { subprotocol } from './protocol.js';
import { type Attach, showSession } from './viewer.js';

const maxFrameBytes = 1024 * 1024;
const maxConnections = 256;
const onlyGet = { status: 405, message: 'Open this link in a browser.', headers: { Allow: 'GET, HEAD' } };

/** Plain data, so that it can be sent to the process that serves. */
export interface TerminalSettings extends Credentials {
  host: string;
  /** 0 takes a free one. */
  port: number;
  /** PEM text. */
  tls?: { cert: string; key: string } | undefined;
  /** Where a tunnel shows this server. Its origin may open the socket. */
  publicUrl?: string | undefined;
  title: string;
  assets: PageAssets;
}

/** Serves the page and its socket, at every path, until the process ends. Answers the port. */
export function serveTerminal(settings: TerminalSettings, attach: Attach): Promise<number> {
  const gate = new Gate(settings);
  const page = terminalPage(settings.assets, settings.title, gate.ticket);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: maxFrameBytes,
    handleProtocols: (offered) => offered.has(subprotocol) && subprotocol,
  });
  const server = settings.tls ? createTlsServer(settings.tls) : createServer();
  server.maxConnections = maxConnections;

  server.on('request', async (request: IncomingMessage, response: ServerResponse) => {
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    const refusal = isRead ? await gate.refusalOf(request) : onlyGet;
    if (refusal) response.writeHead(refusal.status, headersOf(refusal)).end(refusal.message);
    else response.writeHead(200, { ...commonHeaders, ...page.headers }).end(page.body);
  });
  server.on('upgrade', async (request: IncomingMessage, connection: Duplex, head: Buffer) => {
    connection.on('error', () => connection.destroy());
    const refusal = await gate.refusalOf(request);
    if (refusal) refuseUpgrade(connection, refusal);
    else sockets.handleUpgrade(request, connection, head, (socket) => showSession(socket, attach));
  });
  return listenOn(server, settings.host, settings.port);
}

function headersOf({ headers }: Refusal): Record<string, string> {
  return { ...commonHeaders, 'Content-Type': 'text/plain; charset=utf-8', ...headers };
}

function refuseUpgrade(connection: Duplex, refusal: Refusal): void {
  const { status, message } = refusal;
  const headers = { ...headersOf(refusal), 'Content-Length': message.length, Connection: 'close' };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const answer = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...lines, '', message].join('\r\n');
  connection.end(answer, () => connection.destroy());
}
