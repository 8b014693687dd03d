import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { messageOf, TwinError } from './errors.js';
import { authorityOf } from './network/host.js';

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
    const message = `cannot listen on ${authorityOf(host, port)} (${messageOf(cause)})`;
    throw new TwinError('listen', message, { hint: 'Choose another --port or --host.', cause });
  }
  return (server.address() as AddressInfo).port;
}
