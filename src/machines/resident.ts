// A resident is a host process that serves one kept machine, and outlives the command that started it.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, thisProcess } from '../runs/owner.js';
import { hasErrorCode } from '../support/errors.js';
import { readJson, writeJson } from '../support/json-file.js';
import { onlyStdio } from '../support/only-stdio.js';
import { builtFile } from '../support/package.js';

type Resident = ReturnType<typeof thisProcess>;

/** Starts one of twin's programs with `input` on its stdin, and answers the line that it reports. */
export async function startResident(program: string, id: string, input = ''): Promise<string> {
  const child = spawn(process.execPath, [builtFile(program), id], {
    detached: true,
    windowsHide: true,
    stdio: onlyStdio(['pipe', 'pipe', 'ignore']),
  });
  child.on('error', (error) => child.stdout?.destroy(error)).unref();
  child.stdin?.on('error', () => {}).end(input);
  for await (const chunk of child.stdout ?? []) return String(chunk).trim();
  return '';
}

/** The process that started this one waits for one line. */
export function report(text: string): void {
  process.stdout.on('error', () => {}).write(`${text}\n`);
}

export function becomeResident(recordPath: string, facts: object = {}): void {
  writeJson(recordPath, { ...facts, ...thisProcess() });
}

export function liveResident(recordPath: string): Resident | null {
  const resident = readJson<Resident>(recordPath);
  return resident && isAlive(resident) ? resident : null;
}

export function stopResident(recordPath: string): Promise<void> {
  return endResident(liveResident(recordPath), 'SIGKILL');
}

/** Kills one that outlasts the signal. Windows can only kill. */
export async function endResident(resident: Resident | null, signal: NodeJS.Signals): Promise<void> {
  if (!resident || resident.pid === process.pid || !isAlive(resident)) return;
  try {
    process.kill(resident.pid, process.platform === 'win32' ? 'SIGKILL' : signal);
  } catch (error) {
    if (!hasErrorCode(error, 'ESRCH')) throw error;
  }
  for (let tries = 0; tries < 500 && isAlive(resident); tries++) await sleep(10);
  if (signal !== 'SIGKILL') await endResident(resident, 'SIGKILL');
}
