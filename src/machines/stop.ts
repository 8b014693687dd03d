import type { AttachedMachine, EditsAtStop } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import { explain, hasErrorCode } from '../support/errors.js';
import { type Edits, readEdits } from './edits.js';
import { findMachine, type ListedMachine, listMachines } from './find.js';
import { stopKeeper } from './keeper.js';
import { plainEnv } from './open.js';
import { readMachineRecord, retire, type StoppedMachine } from './records.js';
import { savedEdits, storeEdits, unsaved } from './saved-edits.js';
import { stopWebTerminal } from './web-record.js';

/** A machine that was left running, because a stop would have lost edits. */
export interface SparedMachine extends Pick<StoppedMachine, 'id' | 'runId' | 'edits'> {
  problem: string;
}

interface StopResult {
  stopped: StoppedMachine[];
  spared: SparedMachine[];
  /** One sentence for each machine or backend that may still be running, or that lost edits unasked. */
  failures: string[];
}

interface StopOptions {
  backend?: string | undefined;
  /** Stops a machine even if some of its edits cannot be saved. */
  force?: boolean | undefined;
}

/** Stops the machine whose id starts with `prefix`, or without one all of them. */
export async function stopMachines(
  prefix?: string,
  { backend, force }: StopOptions = {},
): Promise<StopResult> {
  const { machines, unreachable } =
    prefix === undefined
      ? await listMachines(backend)
      : { machines: [await findMachine(prefix, backend)], unreachable: [] };
  const result: StopResult = { stopped: [], spared: [], failures: unreachable };
  const stop = async (machine: ListedMachine): Promise<void> => {
    const { isBilled } = await openBackend(machine.backend);
    const outcome = await stopMachine(machine, 'asked', !force && !isBilled);
    if (!('reason' in outcome)) return void result.spared.push(outcome);
    result.stopped.push(outcome);
    if (outcome.problem && isBilled && !force)
      result.failures.push(`Machine ${machine.id} is billed, so it was stopped although edits were unsaved.`);
  };
  await Promise.all(
    machines.map((machine) =>
      stop(machine).catch((error) =>
        result.failures.push(`Machine ${machine.id} was not stopped: ${explain(error)}`),
      ),
    ),
  );
  return result;
}

/** Saves a kept machine's edits first. Resolves once the backend confirms the stop. */
export async function stopMachine(
  machine: ListedMachine,
  reason: 'asked' | 'idle',
  spareIfUnsaved = false,
): Promise<StoppedMachine | SparedMachine> {
  const { id, runId, state } = machine;
  const backend = await openBackend(machine.backend);
  let connection: AttachedMachine | undefined;
  let edits: Edits | undefined;
  let problem: string | undefined;
  let hasFiles = true;
  try {
    if (state === 'kept') {
      connection = await backend.attach(id);
      edits = await readEdits(connection);
      problem = storeEdits(machine, edits);
    }
  } catch (error) {
    hasFiles = !hasErrorCode(error, 'machine-files-deleted');
    // Nobody has entered a machine that is still being set up.
    const isUnused = hasErrorCode(error, 'edits-not-tracked') && !readMachineRecord(id);
    if (!isUnused) problem = unsaved(id, error);
  }
  try {
    if (problem && spareIfUnsaved && hasFiles) {
      // A use, so that the user has the whole idle time to mend it.
      await connection?.run({ argv: ['true'], cwd: '/', env: plainEnv, timeoutMs: 10_000 }).catch(() => {});
      return { id, runId, edits: savedEdits(machine), problem };
    }
    await stopKeeper(id);
    // The keeper may have just written an older reading.
    if (edits) problem = storeEdits(machine, edits);
    const stopped = { id, runId, reason, edits: savedEdits(machine), ...(problem && { problem }) };
    await connection?.announceStop(editsAtStop(stopped)).catch(() => {});
    await stopWebTerminal(id);
    await backend.stop(id);
    retire(stopped);
    return stopped;
  } finally {
    connection?.disconnect();
  }
}

/** Says why a machine still runs, and what was saved. `force` is how the front end spells that option. */
export function sparedNotice({ id, edits, problem }: SparedMachine, force: string): string {
  return [
    `Machine ${id} was not stopped. ${problem}`,
    ...(edits ? [`What could be saved is in ${edits}`] : []),
    `Mend that, or copy out, delete or ignore those files, and stop it again. To give them up, use ${force}.`,
  ].join('\n');
}

function editsAtStop({ edits, problem }: StoppedMachine): EditsAtStop {
  if (problem) return 'unsaved';
  return edits ? 'saved' : 'none';
}
