import { posix } from 'node:path';
import type { Command, CommandResult, Terminal, Viewer } from '../backends/backend.js';
import { firstSituationOf, setupFor } from '../factors/index.js';
import { TwinError, usageError } from '../support/errors.js';
import { guestPaths } from '../support/guest-paths.js';
import { readEdits } from './edits.js';
import { checkEntry, type OpenMachine, plainEnv, shellStart } from './open.js';
import type { MachineRecord } from './records.js';
import { enterScript } from './scripts.js';

type Streams = Pick<Command, 'onOutput' | 'onStderr' | 'input' | 'signal' | 'timeoutMs'>;

interface RunOutcome extends CommandResult {
  /** The end of both streams, with terminal escapes removed. */
  output: string;
  /** Null when this computer has no capsule for the machine. */
  isCapturedFailure: boolean | null;
}

export interface MachineEdits extends Pick<MachineRecord, 'capsule' | 'options' | 'backend' | 'commit'> {
  /** Empty when nothing was edited. */
  patch: Buffer;
}

/** Runs a program where the captured command ran, with its variables. */
export function execOn(machine: OpenMachine, argv: string[], streams: Streams): Promise<CommandResult> {
  const entered = ['sh', '-c', `. ${enterScript}; exec "$@"`, 'twin', ...argv];
  return machine.connection.run({ ...streams, argv: entered, cwd: '/', env: plainEnv });
}

/** Runs shell text there, and reads what it printed. */
export async function runOnMachine(
  machine: OpenMachine,
  shellText: string,
  { onText, ...options }: Pick<Command, 'timeoutMs' | 'signal'> & { onText?: (text: string) => void },
): Promise<RunOutcome> {
  if (shellText.includes('\0')) throw usageError('the command holds a NUL character');
  const { compareReadings, createCondenser, readCaptured, readRun } = await import('../failure/index.js');
  const decoder = new TextDecoder();
  const condenser = createCondenser();
  const result = await machine.connection.run({
    ...options,
    argv: [machine.shell, '-c', `. ${enterScript}; ${shellText}`],
    cwd: '/',
    env: plainEnv,
    onOutput(chunk) {
      const text = decoder.decode(chunk, { stream: true });
      condenser.write(text);
      onText?.(text);
    },
  });
  const { excerpt, tail } = condenser.end();
  const capsule = machine.record?.capsule;
  if (!capsule) return { ...result, output: tail, isCapturedFailure: null };
  const failed = result.exitCode !== 0 && !result.timedOut && !result.exceeded;
  const { root } = setupFor(firstSituationOf(capsule), guestPaths.repo, []);
  const run = { ...result, output: excerpt, root };
  const isCapturedFailure =
    failed && compareReadings(readCaptured(capsule.command), readRun(run)).result === 'same-failure';
  return { ...result, output: tail, isCapturedFailure };
}

/** Writes a file at a path from the repository's root, and answers its path on the machine. */
export async function writeOnMachine(
  machine: OpenMachine,
  path: string,
  content: string | Buffer,
): Promise<string> {
  const target = posix.resolve(guestPaths.repo, path);
  if (!target.startsWith(`${guestPaths.repo}/`) || path.endsWith('/') || path.includes('\0')) {
    throw usageError(
      `${JSON.stringify(path)} is not a file in the repository`,
      'Give a path from its root, such as src/index.js.',
    );
  }
  // An upload replaces whatever is in its way, and a slip of the pen must not cost a folder or a file.
  const script = 'test ! -d "$1" || exit 1; p=${1%/*}; while [ ! -e "$p" ]; do p=${p%/*}; done; test -d "$p"';
  const { exitCode } = await machine.connection.run({
    argv: ['sh', '-c', script, 'sh', target],
    cwd: '/',
    env: plainEnv,
    timeoutMs: 60_000,
  });
  if (exitCode !== 0) {
    throw usageError(`${JSON.stringify(path)} is a folder, or lies under a file`, 'Give the path of a file.');
  }
  await machine.connection.upload({ files: [{ path: target, content }] });
  return target;
}

/** Joins the machine's shell session, or starts one. Any number of viewers can share it. */
export async function attachTerminal(machine: OpenMachine, viewer: Viewer): Promise<Terminal> {
  await checkEntry(machine.connection);
  return machine.connection.openTerminal(shellStart, viewer);
}

/** The edits made so far, with what is needed to verify them on fresh machines. */
export async function machineEdits({ id, connection, record }: OpenMachine): Promise<MachineEdits> {
  if (!record) {
    throw new TwinError(
      'foreign-machine',
      `machine ${id} was kept by another computer, which has its capsule`,
      {
        hint: 'Verify it there, or take its edits with `twin exec -- git diff` and verify them as a patch.',
      },
    );
  }
  const { capsule, options, backend, commit } = record;
  const { patch, missing } = await readEdits(connection);
  if (missing) {
    throw new TwinError('edits-incomplete', `some edits on machine ${id} cannot be verified: ${missing}`, {
      hint: 'Make those files readable, delete them, or list them in .gitignore.',
    });
  }
  return { patch, capsule, options, backend, commit };
}
