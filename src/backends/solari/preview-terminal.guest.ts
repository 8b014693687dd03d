// Serves a kept machine's terminal to the sandbox's preview URL, until the machine ends. It runs outside
// the cell, reads its settings from standard input, and prints its port once it listens. Its argument is
// the pid of the server that it replaces, if there is one.
import { spawn } from 'node:child_process';
import { json } from 'node:stream/consumers';
import { serveTerminal, type TerminalSettings } from '../../web-terminal/server.js';
import type { Attach } from '../../web-terminal/viewer.js';
import type { SharedTerminal } from '../backend.js';
import { Multiplexer } from '../guest/channels.js';
import { joinStreams } from '../guest/join-streams.js';
import { terminalOn } from '../guest/terminal.js';

export interface PreviewSettings extends TerminalSettings, SharedTerminal {
  /** Shell text that gives a stream to the machine's agent. */
  attachScript: string;
}

const nobody = 65534;

json(process.stdin).then((settings) => serve(settings as PreviewSettings));

async function serve(settings: PreviewSettings): Promise<void> {
  const relay = spawn('sh', ['-c', settings.attachScript], { stdio: ['pipe', 'pipe', 'ignore'] });
  const agent = new Multiplexer(joinStreams(relay.stdout, relay.stdin), 'host');
  agent.closed.then(() => process.exit());
  // It faces the internet.
  process.setgroups?.([]);
  process.setgid?.(nobody);
  process.setuid?.(nobody);
  const pid = Number(process.argv[2]);
  const earlier = pid ? { pid, port: settings.port } : undefined;
  const attach: Attach = async (size) => terminalOn(agent, settings.start, { size, isPage: true });
  console.log(await serveTerminal({ ...settings, earlier }, attach));
}
