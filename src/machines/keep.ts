import type { AttachedMachine, ForkSpec, Upload } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import type { Capsule } from '../capsule/schema.js';
import type { ReplayOptions } from '../runs/options.js';
import { TwinError, usageError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import { aboutFile, defaultIdleSeconds } from './about.js';
import { markStart, type SourceTree } from './edits.js';
import { ensureKeeper, stopKeeper } from './keeper.js';
import { retire, writeMachineRecord } from './records.js';
import { entryScripts, type Surroundings } from './scripts.js';

const beforeMs = 15 * 60_000;

interface KeepRequest extends Surroundings {
  backend: string;
  fork: Omit<ForkSpec, 'signal'>;
  uploads: Upload[];
  /** Runs once the uploads are there. */
  prepare?(machine: Pick<AttachedMachine, 'run'>): Promise<unknown>;
  /** What the checkout was made from. The machine's edits are a patch for this tree. */
  source: SourceTree;
  before?: string | undefined;
  /** Remembered with `options`, so that the edits can be verified later. */
  capsule: Capsule;
  options: ReplayOptions;
  /** Gives up starting. It has no hold on the machine afterwards. */
  signal?: AbortSignal;
}

/** Starts a machine that outlives this process, and answers its id. */
export async function keepMachine(request: KeepRequest): Promise<string> {
  const { fork, commit, argv, cwd, capsule, signal } = request;
  const { gitAuth: _token, ...options } = request.options;
  const idleSeconds = chosenIdleSeconds();
  const ownFiles = [entryScripts(request), aboutFile(request, idleSeconds)];
  const backend = await openBackend(request.backend);
  const machine = await backend.fork({ ...fork, purpose: 'keep', signal });
  const { id } = machine;
  const { runId, network } = fork;
  try {
    for (const upload of [...request.uploads, ...ownFiles]) await machine.upload(upload);
    await request.prepare?.(machine);
    await runBefore(machine, request);
    await markStart(machine, request.source);
    writeMachineRecord({ id, backend: backend.name, runId, network, commit, argv, cwd, capsule, options });
    await machine.keep(idleSeconds * 1000);
    await ensureKeeper(id);
    signal?.throwIfAborted();
    return id;
  } catch (error) {
    await stopKeeper(id);
    await machine.stop();
    await backend.stop(id);
    retire({ id, runId, reason: 'asked', edits: null });
    throw error;
  }
}

async function runBefore(
  machine: Pick<AttachedMachine, 'run'>,
  { before, cwd, env, umask }: KeepRequest,
): Promise<void> {
  if (!before) return;
  let tail = '';
  const onOutput = (chunk: Buffer): void => {
    tail = (tail + chunk).slice(-1000);
  };
  const { exitCode } = await machine.run({
    argv: ['sh', '-c', before],
    cwd,
    env,
    umask,
    timeoutMs: beforeMs,
    onOutput,
  });
  if (exitCode === 0) return;
  throw new TwinError(
    'before-failed',
    `the --before command failed on the machine to keep: ${printable(tail).trim()}`,
    {
      hint: 'Mend it and run again.',
    },
  );
}

function chosenIdleSeconds(): number {
  const text = process.env.TWIN_IDLE_SECONDS;
  const seconds = text ? Number(text) : defaultIdleSeconds;
  if (seconds >= 1 && seconds <= 7 * 24 * 3600) return seconds;
  throw usageError(
    `TWIN_IDLE_SECONDS is "${text}"`,
    'Give a number of seconds from 1 up to a week, or unset it.',
  );
}
