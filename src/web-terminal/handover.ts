// A new password is a new process. The earlier one keeps its viewers until the new one listens, so that a
// start that fails costs nothing. Where both want one port, the earlier one lends it for a moment.
import type { Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasErrorCode } from '../support/errors.js';
import { listenOn } from '../support/listen.js';

const lendSignal = 'SIGUSR2';
const lendMs = 1000;
const retryMs = 20;

export interface EarlierServer {
  pid: number;
  port: number;
}

/** Listens, on the earlier server's port too, and lends the port to a later server. Answers the port. */
export async function listenAfter(
  earlier: EarlierServer | undefined,
  server: Server,
  { host, port }: { host: string; port: number },
): Promise<number> {
  const bound = await listenOn(server, host, port).catch((error) => {
    if (earlier?.port !== port || !hasErrorCode(error.cause, 'EADDRINUSE')) throw error;
    // Windows has no such signal: there the earlier server has to end.
    process.kill(earlier.pid, process.platform === 'win32' ? 'SIGTERM' : lendSignal);
    return listenOnceFree(server, host, port, 3 * lendMs);
  });
  process.on(lendSignal, async () => {
    if (!server.listening) return;
    server.close();
    await sleep(lendMs);
    await listenOnceFree(server, host, bound, Number.POSITIVE_INFINITY).catch(() => {});
  });
  return bound;
}

async function listenOnceFree(server: Server, host: string, port: number, withinMs: number): Promise<number> {
  for (let waitedMs = 0; ; waitedMs += retryMs) {
    await sleep(retryMs);
    try {
      return await listenOn(server, host, port);
    } catch (error) {
      if (waitedMs >= withinMs) throw error;
    }
  }
}
