// twin's program inside a machine. It serves the host on standard input and output.
//   agent.cjs [fd]     once kept, also accepts connections: on this listening socket, or on its own
//   agent.cjs attach   joins standard input and output to the kept machine's agent
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { recordOf } from '../../support/shapes.js';
import { type Channel, Multiplexer } from './channels.js';
import { killAll, runCommand } from './inside/commands.js';
import { archives, removePaths, writeFile } from './inside/files.js';
import { markUsed, stopWhenIdle, untilIdle } from './inside/idle.js';
import { serveNetwork } from './inside/network.js';
import { announceStop, joinSession } from './inside/session.js';
import { joinStreams } from './join-streams.js';
import { agentSocket, type HostRequest } from './protocol.js';

const [argument] = process.argv.slice(2);
let kept = false;

if (argument === 'attach') {
  const socket = connect(agentSocket).on('close', () => process.exit());
  process.stdin.pipe(socket).pipe(process.stdout);
} else {
  // A test's `pkill node` must not end the machine.
  process.title = 'twin-agent';
  process.umask(0o022);
  for (const folder of [guestPaths.repo, guestPaths.home]) mkdirSync(folder, { recursive: true });
  serve(joinStreams(process.stdin, process.stdout)).closed.then(() => kept || process.exit());
}

function serve(stream: Duplex): Multiplexer {
  const host = new Multiplexer(stream, 'guest');
  host.onChannel = (request, channel) => {
    answer(request as HostRequest, channel, host).then(
      (result) => channel.finish(result),
      (error) => channel.finish({ error: messageOf(error).slice(0, 1000), code: recordOf(error).code }),
    );
  };
  return host;
}

async function answer(request: HostRequest, channel: Channel, host: Multiplexer): Promise<unknown> {
  switch (request.op) {
    case 'ping':
      return null;
    case 'network':
      return serveNetwork(request, host);
    case 'run':
      return runCommand(request, channel, host.channel(request.stderrChannel ?? 0));
    case 'stderr':
      return new Promise((resolve) => channel.once('close', resolve));
    case 'remove':
      return removePaths(request.paths);
    case 'write':
      return writeFile(request.path, request.mode, channel).finally(markUsed);
    case 'unpack':
      return archives().unpack(channel, request.into);
    case 'pack':
      return archives().pack(request.paths, request, channel);
    case 'kill-all':
      return killAll(request.exceeded);
    case 'keep':
      return keep(request.idleMs);
    case 'until-idle':
      return untilIdle(channel);
    case 'terminal':
      return joinSession(request.launch, request, channel);
    case 'announce-stop':
      return announceStop(request.edits);
  }
}

async function keep(idleMs: number): Promise<void> {
  if (kept) return;
  await new Promise<void>((resolve, reject) => {
    const address = argument ? { fd: Number(argument) } : { path: agentSocket };
    createServer(serve).on('error', reject).listen(address, resolve);
  });
  kept = true;
  stopWhenIdle(idleMs);
}
