import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasErrorCode, TwinError } from '../../support/errors.js';
import { readJson, writeJson } from '../../support/json-file.js';
import { onlyStdio } from '../../support/only-stdio.js';
import { builtFile } from '../../support/package.js';
import { isAlive, thisProcess } from '../runs/owner.js';
import { machinePath } from './records.js';

export const keeperReady = 'ready';

const starting = new Map<string, Promise<void>>();

/** Sees to it that a process carries the machine's traffic and saves its edits. See `keeper.main.ts`. */
export async function ensureKeeper(id: string): Promise<void> {
  if (liveKeeper(id)) return;
  const start = starting.get(id) ?? startKeeper(id).finally(() => starting.delete(id));
  starting.set(id, start);
  await start;
}

/** Whether another process is the machine's keeper, and so will record how it ends. */
export function isLookedAfter(id: string): boolean {
  return (liveKeeper(id)?.pid ?? process.pid) !== process.pid;
}

export function becomeKeeper(id: string): void {
  writeJson(keeperPath(id), thisProcess());
}

export async function stopKeeper(id: string): Promise<void> {
  const keeper = liveKeeper(id);
  if (!keeper || keeper.pid === process.pid) return;
  try {
    process.kill(keeper.pid, 'SIGKILL');
  } catch (error) {
    if (!hasErrorCode(error, 'ESRCH')) throw error;
  }
  for (let tries = 0; tries < 500 && isAlive(keeper); tries++) await sleep(10);
}

async function startKeeper(id: string): Promise<void> {
  const child = spawn(process.execPath, [builtFile('keeper.js'), id], {
    detached: true,
    windowsHide: true,
    stdio: onlyStdio(['ignore', 'pipe', 'ignore']),
  });
  child.on('error', (error) => child.stdout?.destroy(error)).unref();
  let said = '';
  for await (const chunk of child.stdout ?? []) {
    said = String(chunk).trim();
    break;
  }
  if (said === keeperReady) return;
  throw new TwinError('no-keeper', `machine ${id} cannot be looked after: ${said || 'its keeper ended'}`, {
    hint: 'Check the backend with `twin doctor`.',
  });
}

function liveKeeper(id: string): ReturnType<typeof thisProcess> | null {
  const keeper = readJson<ReturnType<typeof thisProcess>>(keeperPath(id));
  return keeper && isAlive(keeper) ? keeper : null;
}

function keeperPath(id: string): string {
  return machinePath(id, 'keeper.json');
}
