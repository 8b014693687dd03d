import { recordOf } from '../../support/shapes.js';
import type { Command, CommandResult } from '../backend.js';
import type { Channel } from './channels.js';
import type { Exit, HostRequest, Limit } from './protocol.js';

/** How long the agent has to kill a command before the whole machine is given up. */
const killMs = 10_000;
const longestTimerMs = 2 ** 31 - 1;
const limits: Limit[] = ['memory', 'processes', 'output', 'disk'];

/** What a command needs of the stream to its machine. */
interface Connection {
  readonly outputLimit: number;
  readonly onExceeded: Set<(limit: Limit) => void>;
  readonly options: { limitReached?: () => Limit | undefined };
  unreportedLimit: Limit | undefined;
  open(request: HostRequest): Channel;
  answerTo(channel: Channel): Promise<unknown>;
  disconnect(reason: string): void;
  lost(why: string): Error;
}

/** Time and output are counted here, where nothing in the machine can change them. */
export async function runOn(connection: Connection, command: Command): Promise<CommandResult> {
  const { argv, cwd, env, umask, terminal, background, input, signal } = command;
  signal?.throwIfAborted();
  const startedAt = performance.now();
  const stderr = command.onStderr && connection.open({ op: 'stderr' });
  const launch = { argv, cwd, env, umask, terminal, background };
  const channel = connection.open({
    op: 'run',
    ...launch,
    hasInput: Boolean(input),
    stderrChannel: stderr?.id,
  });
  input?.pipe(channel);

  let endedBy: 'time' | 'abort' | Limit | undefined;
  let timer = setTimeout(() => end('time'), Math.min(command.timeoutMs, longestTimerMs));
  const end = (reason: typeof endedBy): void => {
    if (endedBy) return;
    endedBy = reason;
    channel.tell('kill');
    clearTimeout(timer);
    timer = setTimeout(() => connection.disconnect('it did not end a command'), killMs);
  };
  const abort = (): void => end('abort');
  signal?.addEventListener('abort', abort);
  connection.onExceeded.add(end);

  let outputBytes = 0;
  const read = (from: Channel, to: Command['onOutput']): Promise<unknown> => {
    from.on('data', (chunk: Buffer) => {
      outputBytes += chunk.length;
      if (outputBytes > connection.outputLimit) end('output');
      else to?.(chunk);
    });
    return connection.answerTo(from);
  };

  try {
    const reading = Promise.all([read(channel, command.onOutput), stderr && read(stderr, command.onStderr)]);
    const [result] = await reading.catch((error) => (endedBy ? [] : Promise.reject(error)));
    signal?.throwIfAborted();
    const exit = endedBy ? { exitCode: null, signal: 'SIGKILL' } : exitOf(result);
    if (!exit) throw connection.lost('it sent no exit code');
    const exceeded =
      limits.find((limit) => limit === (endedBy ?? recordOf(result).exceeded)) ??
      connection.unreportedLimit ??
      (exit.exitCode === 0 ? undefined : connection.options.limitReached?.());
    const durationMs = Math.round(performance.now() - startedAt);
    return { ...exit, timedOut: endedBy === 'time', durationMs, ...(exceeded && { exceeded }) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
    connection.onExceeded.delete(end);
    connection.unreportedLimit = undefined;
    input?.unpipe(channel);
    channel.destroy();
    stderr?.destroy();
  }
}

export function exitOf(result: unknown): Exit | null {
  const { exitCode, signal } = recordOf(result);
  if (typeof signal === 'string' && /^SIG[A-Z0-9]{1,10}$/.test(signal)) return { exitCode: null, signal };
  return typeof exitCode === 'number' && exitCode === (exitCode & 0xff) ? { exitCode, signal: null } : null;
}
