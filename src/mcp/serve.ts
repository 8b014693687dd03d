import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type Access, fullAccess } from '../../tools/shared/access.js';
import { failRunThatThrew } from '../runs/faults.js';
import { type QueueLimits, RunQueue } from '../runs/queue.js';
import { isLoopback } from '../support/network/host.js';
import type { Host } from './call-tool.js';
import type { HttpSettings } from './http.js';
import { serveStdio } from './stdio.js';

interface ServeOptions {
  limits: QueueLimits;
  /** Without it, stdio: the client started this process as the user, and so has all access. */
  http?: Omit<HttpSettings, 'token'> & { access: Access };
  /** Cancels the runs. The promise resolves once their machines have stopped. */
  signal: AbortSignal;
}

export async function serve({ limits, http, signal }: ServeOptions): Promise<void> {
  const queue = new RunQueue(limits);
  const stopped = (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() => queue.close());
  // One run's fault must not take the other runs with it.
  process.on('unhandledRejection', (error) => console.error(error));
  process.setUncaughtExceptionCaptureCallback((error) => {
    console.error(error);
    failRunThatThrew(error);
  });
  if (http) await listen({ queue, access: http.access }, http).then(() => stopped);
  else await Promise.race([serveStdio({ queue, access: fullAccess }), stopped]);
  await queue.idle();
}

async function listen(host: Host, settings: Omit<HttpSettings, 'token'>): Promise<void> {
  const { serveHttp } = await import('./http.js');
  const given = process.env.TWIN_MCP_TOKEN?.trim();
  const token = given || randomBytes(32).toString('base64url');
  // No command that the server starts has any use for it.
  delete process.env.TWIN_MCP_TOKEN;
  const url = await serveHttp(host, { ...settings, token });
  const tokenLine = given ? 'The bearer token is the one in TWIN_MCP_TOKEN.' : `Bearer token: ${token}`;
  const warning = isLoopback(settings.host)
    ? ''
    : 'This is plain HTTP: put TLS in front of it, or the token travels in the clear.\n';
  process.stderr.write(`twin serves MCP at ${url}\n${tokenLine}\n${warning}`);
}
