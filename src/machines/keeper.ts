import { TwinError } from '../support/errors.js';
import { machinePath } from './records.js';
import { becomeResident, liveResident, startResident, stopResident } from './resident.js';

export const keeperReady = 'ready';

const starting = new Map<string, Promise<void>>();

/** Sees to it that a process carries the machine's traffic and saves its edits. See `keeper.main.ts`. */
export async function ensureKeeper(id: string): Promise<void> {
  if (liveResident(keeperPath(id))) return;
  const start = starting.get(id) ?? startKeeper(id).finally(() => starting.delete(id));
  starting.set(id, start);
  await start;
}

/** Whether another process is the machine's keeper, and so will record how it ends. */
export function isLookedAfter(id: string): boolean {
  return (liveResident(keeperPath(id))?.pid ?? process.pid) !== process.pid;
}

export function becomeKeeper(id: string): void {
  becomeResident(keeperPath(id));
}

export function stopKeeper(id: string): Promise<void> {
  return stopResident(keeperPath(id));
}

async function startKeeper(id: string): Promise<void> {
  const said = await startResident('keeper.js', id);
  if (said === keeperReady) return;
  throw new TwinError('no-keeper', `machine ${id} cannot be looked after: ${said || 'its keeper ended'}`, {
    hint: 'Check the backend with `twin doctor`.',
  });
}

function keeperPath(id: string): string {
  return machinePath(id, 'keeper.json');
}
