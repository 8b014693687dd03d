// Looks after one kept machine: carries its traffic, holds it to its limits, saves its edits as they are
// made, and stops it once idle. If this process is killed, the next use of the machine starts another.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AttachedMachine } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import { explain } from '../support/errors.js';
import { listMachines } from './find.js';
import { becomeKeeper, keeperReady } from './keeper.js';
import { type MachineRecord, readMachineRecord } from './records.js';
import { report } from './resident.js';
import { saveEdits } from './saved-edits.js';
import { stopMachine } from './stop.js';

const saveDelayMs = 3000;
const reconnectDelaysMs = [500, 2000, 10_000, 30_000, 60_000];

const [, , id = ''] = process.argv;
process.title = `twin-keeper ${id}`;
try {
  const record = readMachineRecord(id);
  if (!record) throw new Error('it has no record');
  let machine: AttachedMachine | null = await attach(record);
  becomeKeeper(id);
  report(keeperReady);
  while (machine && (await lookAfter(machine, record)) === 'disconnected') machine = await reconnect(record);
  if (machine) await stopMachine({ ...record, state: 'kept' }, 'idle');
} catch (error) {
  report(explain(error));
} finally {
  process.exit();
}

async function attach(record: MachineRecord): Promise<AttachedMachine> {
  return (await openBackend(record.backend)).attach(id, record.network);
}

async function lookAfter(
  machine: AttachedMachine,
  { runId }: MachineRecord,
): Promise<'idle' | 'disconnected'> {
  let timer: NodeJS.Timeout | undefined;
  let saving: Promise<unknown> = Promise.resolve();
  const save = (): Promise<unknown> => {
    saving = saving.then(() => {
      timer = undefined;
      return saveEdits(machine, runId);
    });
    return saving;
  };
  const leave = (): Promise<never> => save().then(() => process.exit());
  process.once('SIGTERM', leave);
  try {
    await machine.untilIdle(() => {
      timer ??= setTimeout(save, saveDelayMs);
    });
    return 'idle';
  } catch {
    return 'disconnected';
  } finally {
    process.off('SIGTERM', leave);
    clearTimeout(timer);
    await saving;
  }
}

async function reconnect(record: MachineRecord): Promise<AttachedMachine | null> {
  for (const delayMs of reconnectDelaysMs) {
    await sleep(delayMs);
    // Listing retires the record of a machine that is gone.
    await listMachines(record.backend).catch(() => {});
    if (!readMachineRecord(id)) return null;
    const machine = await attach(record).catch(() => null);
    if (machine) return machine;
  }
  return null;
}
