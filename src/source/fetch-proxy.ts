import { createServer } from 'node:http';
import { pipeline } from 'node:stream';
import { listenOn } from '../support/listen.js';
import { connectAllowed } from '../support/network/connect.js';
import type { AccessPolicy } from '../support/network/policy.js';

/**
 * Runs `use` with the URL of a proxy that holds git to the address rule, on redirects too.
 * git hides why a proxy said no, so the proxy's own error is the one thrown.
 */
export async function withFetchProxy<T>(policy: AccessPolicy, use: (url: string) => Promise<T>): Promise<T> {
  let refusal: unknown;
  const server = createServer((_request, response) => response.writeHead(403).end());
  server.on('connect', async (request, client) => {
    client.on('error', () => {});
    try {
      const target = new URL(`https://${request.url}`);
      const upstream = await connectAllowed(target.hostname, Number(target.port || 443), policy);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, upstream, client, () => {});
    } catch (error) {
      refusal = error;
      client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
  });
  const port = await listenOn(server, '127.0.0.1', 0);
  try {
    return await use(`http://127.0.0.1:${port}`);
  } catch (error) {
    throw refusal ?? error;
  } finally {
    server.close();
  }
}
