import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { runPath } from '../runs/record.js';
import { messageOf } from '../support/errors.js';
import { writeWhole } from '../support/json-file.js';
import { type Edits, readEdits, type Workbench } from './edits.js';

interface MachineOfRun {
  id: string;
  runId: string;
}

export function editsPath({ id, runId }: MachineOfRun): string {
  return runPath(runId, `edits-${id}.patch`);
}

export function savedEdits(machine: MachineOfRun): string | null {
  return existsSync(editsPath(machine)) ? editsPath(machine) : null;
}

/** Saves the edits with the run. Answers what is missing, if anything is: an earlier save of that stays. */
export function saveEdits(machine: Workbench, runId: string): Promise<string | undefined> {
  return readEdits(machine).then(
    (edits) => storeEdits({ id: machine.id, runId }, edits),
    (error) => unsaved(machine.id, error),
  );
}

/** The second half of `saveEdits`. */
export function storeEdits(machine: MachineOfRun, { patch, missing }: Edits): string | undefined {
  const path = editsPath(machine);
  try {
    if (patch.length === 0) rmSync(path, { force: true });
    // A full disk is no fault when the patch is there already.
    else if (!existsSync(path) || !readFileSync(path).equals(patch)) {
      mkdirSync(runPath(machine.runId), { recursive: true, mode: 0o700 });
      writeWhole(path, patch);
    }
    return missing && `Some edits of ${machine.id} could not be saved: ${missing}.`;
  } catch (error) {
    return unsaved(machine.id, error);
  }
}

export function unsaved(id: string, error: unknown): string {
  return `The latest edits of ${id} could not be saved (${messageOf(error)}).`;
}
