import { Console } from 'node:console';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { messageOf } from '../support/errors.js';
import { printable } from '../support/printable.js';
import { callsAnswered, type Host } from './call-tool.js';
import { createServer, MAX_MESSAGE_BYTES } from './server.js';

/** Resolves when the client has no more to say, and the calls that it has made are answered. */
export async function serveStdio(host: Host): Promise<void> {
  // A library's stray `console.log` would corrupt the protocol.
  globalThis.console = new Console(process.stderr);
  // Each answer that waits for a full pipe adds a listener.
  process.stdout.setMaxListeners(0);
  const server = createServer(host);
  server.onerror = (error) => console.error(`twin: ${printable(messageOf(error)).slice(0, 500)}`);
  const disconnected = new Promise<void>((resolve) => {
    server.onclose = resolve;
    process.stdin.once('end', resolve);
  });
  await server.connect(
    new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES }),
  );
  await disconnected;
  await callsAnswered();
}
