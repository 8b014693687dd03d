import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished, vi } from 'vitest';

export const openPolicy = { publicAddresses: true, registries: [], allowedHosts: [] };

export function withoutProxies() {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    vi.stubEnv(name, '');
    vi.stubEnv(name.toUpperCase(), '');
  }
  return () => vi.unstubAllEnvs();
}

/** A server on loopback for the length of one test, with a record of who reached it. */
export async function listen(
  handler = (_request, response) => response.end('hello'),
  server = createServer(),
) {
  const sockets = [];
  const requests = [];
  server.on('connection', (socket) => sockets.push(socket));
  server.on('request', (request) => requests.push(request)).on('request', handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { server, port, sockets, requests, url: `http://127.0.0.1:${port}/` };
}

export const redirectTo = (location) =>
  listen((_request, response) => response.writeHead(302, { location }).end());
