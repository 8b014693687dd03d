import type { ChildProcess } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { messageOf, TwinError } from '../../support/errors.js';
import { type Exit, KILL_AFTER_MS, type Launch } from './launch.js';
import { openRealPipes } from './real-pipes.js';

const DRAIN_MS = 20;
const DRAIN_WAITS = 50;
const OWN_INTERRUPT_MS = 300;

export async function runOnPipes({ argv, cwd, env, attached, recorder, signal }: Launch): Promise<Exit> {
  const [program = '', ...args] = argv;
  const { outputs: pipes, input: tap } = await openRealPipes(attached);
  const ownGroup = !attached && process.platform !== 'win32';
  const startedAt = performance.now();
  const child = spawn(program, args, {
    cwd,
    env,
    detached: ownGroup,
    windowsHide: !attached,
    stdio: [tap.stdin, pipes[0]?.writer ?? 'pipe', pipes[1]?.writer ?? 'pipe'],
  });
  for (const { writer } of pipes) closeSync(writer);
  const streams = [pipes[0]?.reader ?? child.stdout, pipes[1]?.reader ?? child.stderr].filter(
    (stream) => stream !== null,
  );
  for (const [index, stream] of streams.entries()) {
    stream.on('data', recorder.channel());
    if (attached) echo(stream, index === 0 ? process.stdout : process.stderr);
  }

  const stop = (): void => endGently(child, ownGroup);
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  try {
    let input: Exit['input'] = null;
    const exit = await exitOf(child, program).finally(() => {
      input = tap.end();
    });
    const durationMs = performance.now() - startedAt;
    if (ownGroup && signal?.aborted) kill(child, ownGroup, 'SIGKILL');
    await Promise.all(streams.map(drain));
    return { ...exit, durationMs, input, terminal: null, interrupted: Boolean(signal?.aborted) };
  } finally {
    signal?.removeEventListener('abort', stop);
    for (const stream of streams) stream.destroy();
  }
}

function exitOf(child: ChildProcess, program: string): Promise<Pick<Exit, 'exitCode' | 'signal'>> {
  return new Promise((resolve, reject) => {
    child.once('exit', (exitCode, signal) => resolve({ exitCode, signal }));
    child.once('error', (cause) => {
      const hint = 'If it is a script, check the interpreter and the line end of its first line.';
      const message = `could not start ${program}: ${messageOf(cause)}`;
      reject(new TwinError('command-not-found', message, { hint, cause, exitCode: 127 }));
    });
  });
}

/** Shows the output live. A slow reader slows the command, and a closed one does not block it. */
function echo(stream: Readable, screen: Writable): void {
  stream.pipe(screen, { end: false });
  screen.once('error', () => stream.resume());
}

/** Reads what is left, without waiting for a server that the command left running. */
async function drain(stream: Readable): Promise<void> {
  const ended = finished(stream, { writable: false }).then(
    () => true,
    () => true,
  );
  for (let waits = 0; waits < DRAIN_WAITS; waits += stream.isPaused() ? 0 : 1) {
    if (await Promise.race([ended, sleep(DRAIN_MS, false)])) return;
  }
}

function endGently(child: ChildProcess, ownGroup: boolean): void {
  // Ctrl-C reaches a command in twin's own group by itself, and many take a second one as "quit at once".
  const timers = [
    setTimeout(() => kill(child, ownGroup, ownGroup ? 'SIGTERM' : 'SIGINT'), ownGroup ? 0 : OWN_INTERRUPT_MS),
    setTimeout(() => kill(child, ownGroup, 'SIGKILL'), KILL_AFTER_MS),
  ];
  child.once('exit', () => timers.forEach(clearTimeout));
}

function kill(child: ChildProcess, ownGroup: boolean, signal: NodeJS.Signals): void {
  try {
    if (ownGroup && child.pid) process.kill(-child.pid, signal);
    else child.kill(signal);
  } catch {
    // It has already gone.
  }
}
