import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { listenOn, type Refusal } from '../support/listen.js';
import { urlHost } from '../support/network/host.js';
import type { Host } from './call-tool.js';
import { type GuardSettings, refusalOf } from './http-guard.js';
import { createServer, MAX_MESSAGE_BYTES } from './server.js';

const PATH = '/mcp';
/** Longer than clients keep an idle connection, so that they never send on one that is closing. */
const KEEP_ALIVE_MS = 65_000;

export interface HttpSettings extends GuardSettings {
  port: number;
}

/** Listens until the process ends, and answers the URL. */
export async function serveHttp(host: Host, settings: HttpSettings): Promise<string> {
  const listener = createHttpServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const refusal = refusalOf(request.headers, settings) ?? misdirection(request);
    if (refusal) return refuse(response, refusal);
    answer(request, response, host).catch((error: unknown) => {
      console.error(error);
      response.destroy();
    });
  });
  const port = await listenOn(listener, settings.host, settings.port);
  return `http://${urlHost(settings.host)}:${port}${PATH}`;
}

/** There are no sessions: runs belong to the process, so a client that vanishes leaves nothing behind. */
async function answer(request: IncomingMessage, response: ServerResponse, host: Host): Promise<void> {
  const server = createServer(host);
  const transport = new StreamableHTTPServerTransport({ maxRequestBodySize: MAX_MESSAGE_BYTES });
  response.once('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

function misdirection({ url = '', method }: IncomingMessage): Refusal | undefined {
  if (![PATH, `${PATH}/`].includes(url.split('?', 1).join('')))
    return { status: 404, message: `MCP is served at ${PATH}.` };
  if (method === 'POST') return undefined;
  return { status: 405, message: 'This server has no sessions. Use POST.', headers: { Allow: 'POST' } };
}

function refuse(response: ServerResponse, { status, message, headers }: Refusal): void {
  response.writeHead(status, { 'Content-Type': 'application/json', ...headers });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
}
