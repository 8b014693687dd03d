import { once } from 'node:events';
import { type AddressInfo, isIP, type Server } from 'node:net';
import { messageOf, TwinError } from './errors.js';

/** An HTTP server's answer to a request that it turns away. */
export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
}

/** Answers the port that the server got. */
export async function listenOn(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const message = `cannot listen on ${urlHost(host)}:${port} (${messageOf(cause)})`;
    throw new TwinError('listen', message, { hint: 'Choose another --port or --host.', cause });
  }
  return (server.address() as AddressInfo).port;
}

/** A host as it stands in a URL. */
export function urlHost(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}
