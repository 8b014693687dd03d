import { openBackend } from '../backends/index.js';
import { explain } from '../support/errors.js';
import { savedEdits, saveEdits, unsaved } from './edits.js';
import { findMachine, type ListedMachine, listMachines } from './find.js';
import { stopKeeper } from './keeper.js';
import { retire, type StoppedMachine } from './records.js';
import { stopWebTerminal } from './web-record.js';

interface StopResult {
  stopped: StoppedMachine[];
  /** One sentence for each machine or backend that may still be running. */
  failures: string[];
}

/** Stops the machine whose id starts with `prefix`, or without one all of them. */
export async function stopMachines(prefix?: string, backend?: string): Promise<StopResult> {
  const { machines, unreachable } =
    prefix === undefined
      ? await listMachines(backend)
      : { machines: [await findMachine(prefix, backend)], unreachable: [] };
  const result: StopResult = { stopped: [], failures: unreachable };
  await Promise.all(
    machines.map((machine) =>
      stopMachine(machine, 'asked').then(
        (stopped) => result.stopped.push(stopped),
        (error) => result.failures.push(`Machine ${machine.id} was not stopped: ${explain(error)}`),
      ),
    ),
  );
  return result;
}

/** Saves a kept machine's edits first. Resolves once the backend confirms the stop. */
export async function stopMachine(machine: ListedMachine, reason: 'asked' | 'idle'): Promise<StoppedMachine> {
  const { id, runId, state } = machine;
  const backend = await openBackend(machine.backend);
  await stopWebTerminal(id);
  await stopKeeper(id);
  let problem: string | undefined;
  if (state === 'kept') {
    problem = await backend.attach(id).then(
      (attached) => saveEdits(attached, runId).finally(() => attached.disconnect()),
      (error) => unsaved(id, error),
    );
  }
  await backend.stop(id);
  const stopped = { id, runId, reason, edits: savedEdits(machine), ...(problem && { problem }) };
  retire(stopped);
  return stopped;
}
