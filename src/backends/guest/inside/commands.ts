import { spawn } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { hasErrorCode } from '../../../support/errors.js';
import type { TerminalSize } from '../../backend.js';
import type { Channel } from '../channels.js';
import type { Exit, Launch, Limit, RunRequest } from '../protocol.js';
import { watchLimits } from './control-group.js';
import { beginUse } from './idle.js';
import { killTree, launchWith, obstacleTo, signal } from './launch.js';
import { forward, outputOf, takePipe } from './output.js';
import { startOnPty } from './pty.js';

interface Started {
  pid: number | undefined;
  exited: Promise<Exit>;
  flushes: (() => void)[];
}

interface Running {
  pid?: number;
  exceeded?: Limit;
}

const running = new Set<Running>();

/** Any message on the channel kills the command, and so does losing the channel. */
export async function runCommand(
  request: RunRequest,
  channel: Channel,
  stderr: Channel | undefined,
): Promise<Exit & { exceeded?: Limit }> {
  const endUse = request.background ? undefined : beginUse();
  const state: Running = {};
  running.add(state);
  try {
    const obstacle = obstacleTo(request);
    if (obstacle) {
      (stderr ?? channel).write(`twin: ${obstacle.text}\n`);
      return { exitCode: obstacle.exitCode, signal: null };
    }
    const limitMet = watchLimits();
    const { pid, exited, flushes } = launchWith(request, (launch) =>
      request.terminal
        ? onTerminal(launch, request.terminal, channel)
        : onPipes(launch, request.hasInput, channel, stderr),
    );
    state.pid = pid;
    const kill = (): void => (pid === undefined ? undefined : killTree(pid));
    channel.on('message', kill).on('close', kill);
    const exit = await exited;
    channel.off('message', kill).off('close', kill);
    for (const flush of flushes) flush();
    return { ...exit, exceeded: state.exceeded ?? limitMet(exit) };
  } finally {
    stderr?.finish(null);
    running.delete(state);
    endUse?.();
  }
}

/** Ends everything that the agent started. */
export function killAll(exceeded: Limit): void {
  for (const state of running) state.exceeded = exceeded;
  // One step, which a fork bomb cannot outrun. It is only safe in a process namespace of the agent's own.
  if (process.pid <= 2) signal(-1, 'SIGKILL');
  else for (const { pid } of running) if (pid !== undefined) killTree(pid);
}

function onTerminal(launch: Launch, size: TerminalSize, channel: Channel): Started {
  const { pid, exited, output, input } = startOnPty(launch, size);
  channel.pipe(input);
  return { pid, exited, flushes: [forward(output, channel)] };
}

function onPipes(launch: Launch, hasInput: boolean, channel: Channel, stderr: Channel | undefined): Started {
  const [file = '', ...args] = launch.argv;
  const out = takePipe();
  const err = stderr && takePipe();
  const input = hasInput ? inputFrom(channel) : undefined;
  const flushes = [forward(outputOf(out), channel)];
  if (err) flushes.push(forward(outputOf(err), stderr));
  try {
    const stdio = [input ?? 'ignore', out.writeFd, (err ?? out).writeFd] as const;
    const child = spawn(file, args, { cwd: launch.cwd, env: launch.env, stdio: [...stdio], detached: true });
    const exited = new Promise<Exit>((resolve, reject) => {
      child.once('exit', (exitCode, signal) => resolve({ exitCode, signal }));
      child.once('error', (error) => {
        if (!hasErrorCode(error, 'ENOENT', 'EACCES')) return reject(error);
        (stderr ?? channel).write(`twin: ${file}: its interpreter cannot be run\n`);
        resolve({ exitCode: 127, signal: null });
      });
    });
    return { pid: child.pid, exited, flushes };
  } finally {
    for (const fd of [input, out.writeFd, err?.writeFd]) if (fd !== undefined) closeSync(fd);
  }
}

/** A blocking descriptor from which a command reads what comes down the channel. */
function inputFrom(channel: Channel): number {
  const { readFd, writeFd } = takePipe();
  const blockingFd = openSync(`/proc/self/fd/${readFd}`, constants.O_RDONLY);
  closeSync(readFd);
  const writer = new Socket({ fd: writeFd, readable: false }).on('error', () => {});
  channel.once('close', () => writer.destroy()).pipe(writer);
  writer.once('finish', () => writer.destroy());
  return blockingFd;
}
