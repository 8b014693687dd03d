import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { TwinError } from '../../support/errors.js';
import { systemPath } from '../../support/guest-paths.js';
import { onlyStdio } from '../../support/only-stdio.js';
import { isRunning, kill, markOf, type ProcessMark, readProcFile } from '../../support/processes.js';
import type { GuestSystem } from '../backend.js';
import { joinStreams } from '../guest/join-streams.js';
import { commandLine, fds, type Plan } from './command-line.js';
import { seccompFilter } from './seccomp.js';

const maxComplaintLength = 4000;
const stopMs = 60_000;

export interface Launched {
  stream: Duplex;
  hasExited(): boolean;
  /** Whether this process stays alive for the sandbox. It does at first. */
  holdProcess(holds: boolean): void;
  /** The machine's first process, whose end is the end of all the others. Known once the agent answers. */
  init(): ProcessMark | null;
  /** Ends a sandbox whose agent never answered. */
  abandon(): void;
  /** What the sandbox printed, once it has ended. */
  complaint: Promise<string>;
  /** Lets this process exit while the sandbox runs on. */
  letGo(): void;
}

export function launch(plan: Plan, arch: GuestSystem['arch'], listenerFd: number | undefined): Launched {
  const {
    argv: [program = '', ...args],
    sandboxArguments,
  } = commandLine(plan);
  const infoFile = join(plan.folders, plan.id, 'info');
  const infoFd = openInfoFile(infoFile);
  const child = spawn(program, args, {
    // Even with --clearenv, a machine can read the variables that bubblewrap itself was given.
    env: { PATH: systemPath.join(':') },
    cwd: '/',
    stdio: onlyStdio(['pipe', 'pipe', 'pipe', 'pipe', infoFd, 'pipe', listenerFd ?? 'ignore']),
    detached: true,
  });
  closeSync(infoFd);
  const hasExited = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const init = (): ProcessMark | null => {
    const pid = /"child-pid": *(\d+)/.exec(readProcFile(infoFile))?.[1];
    return pid && !hasExited() ? markOf(Number(pid)) : null;
  };
  // A bubblewrap that fails half-way leaves its child waiting for it.
  child.once('exit', () => killGroup(child));
  let printed = '';
  const complaint = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(error.message)).once('close', () => resolve(printed.trim()));
  });
  const stderr = pipeOf(child, 2).on('data', (chunk) => {
    printed = (printed + chunk).slice(0, maxComplaintLength);
  });
  pipeOf(child, fds.arguments)
    .resume()
    .end(`${sandboxArguments.join('\0')}\0`);
  pipeOf(child, fds.seccomp).resume().end(seccompFilter(arch));
  return {
    stream: joinStreams(pipeOf(child, 1), pipeOf(child, 0)),
    hasExited,
    holdProcess(holds) {
      for (const handle of [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)])
        handle[holds ? 'ref' : 'unref']();
    },
    init,
    abandon() {
      const started = init();
      if (started) kill(started);
      if (!hasExited()) killGroup(child);
    },
    complaint,
    letGo() {
      child.unref();
      for (const pipe of [stderr, pipeOf(child, fds.arguments), pipeOf(child, fds.seccomp)]) pipe.destroy();
    },
  };
}

/** Resolves once every process of the machine is gone. */
export async function killMachine(init: ProcessMark): Promise<void> {
  kill(init);
  const deadline = Date.now() + stopMs;
  for (let pause = 1; isRunning(init); pause = Math.min(pause + 1, 50)) {
    if (Date.now() > deadline) {
      throw new TwinError('stop-failed', `a machine's process ${init.pid} was killed but has not ended`, {
        hint: 'It may be waiting for a disk. Try `twin stop` again.',
      });
    }
    await sleep(pause);
  }
}

/**
 * bubblewrap lets its child go on only after writing here. A pipe breaks when twin is killed, and the
 * child would then wait for ever. The blanks keep room for that write on a full disk.
 */
function openInfoFile(path: string): number {
  writeFileSync(path, ' '.repeat(1024));
  return openSync(path, 'r+');
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It has no members left.
  }
}

function pipeOf(child: ChildProcess, fd: number): Socket {
  const pipe = child.stdio?.[fd];
  if (!(pipe instanceof Socket)) {
    throw new TwinError('no-sandbox', 'no sandbox can start: twin has too many open files', {
      hint: 'Raise the limit with `ulimit -n`, or run fewer things at once.',
    });
  }
  return pipe.on('error', () => {});
}
