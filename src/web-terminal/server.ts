import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import type { Refusal } from '../support/listen.js';
import { type Credentials, Gate } from './gate.js';
import { type EarlierServer, listenAfter } from './handover.js';
import { commonHeaders, type Heading, type PageAssets, refusalPage, terminalPage } from './page.js';
import { closeCodes, subprotocol } from './protocol.js';
import { type Attach, showSession } from './viewer.js';

const maxFrameBytes = 1024 * 1024;
const maxConnections = 256;
const farewellMs = 1000;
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
  heading: Heading;
  assets: PageAssets;
  earlier?: EarlierServer | undefined;
}

/** Sent to a server once its successor listens. It tells its viewers, and exits. */
export const replacedSignal = 'SIGHUP';

/** Serves the page and its socket, at every path, until the process ends. Answers the port. */
export async function serveTerminal(settings: TerminalSettings, attach: Attach): Promise<number> {
  const gate = new Gate(settings);
  const page = terminalPage(settings.assets, settings.heading, gate.ticket);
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
    const { headers, body } = refusal ? refusalPage(refusal.message) : page;
    response
      .writeHead(refusal?.status ?? 200, { ...commonHeaders, ...refusal?.headers, ...headers })
      .end(body);
  });
  server.on('upgrade', async (request: IncomingMessage, connection: Duplex, head: Buffer) => {
    connection.on('error', () => connection.destroy());
    const refusal = await gate.refusalOf(request);
    if (refusal) refuseUpgrade(connection, refusal);
    else sockets.handleUpgrade(request, connection, head, (socket) => showSession(socket, attach));
  });
  const port = await listenAfter(settings.earlier, server, settings);
  process.once(replacedSignal, async () => {
    server.close();
    const leaving = [...sockets.clients].map((socket) => {
      socket.close(closeCodes.passwordReplaced);
      return once(socket, 'close');
    });
    await Promise.race([Promise.allSettled(leaving), sleep(farewellMs)]);
    process.exit();
  });
  return port;
}

function refuseUpgrade(connection: Duplex, refusal: Refusal): void {
  const { status, message } = refusal;
  const headers = {
    ...commonHeaders,
    ...refusal.headers,
    'Content-Type': 'text/plain; charset=utf-8',
    'Content-Length': message.length,
    Connection: 'close',
  };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const answer = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...lines, '', message].join('\r\n');
  connection.end(answer, () => connection.destroy());
}
