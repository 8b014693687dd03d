import { mkdirSync, rmSync } from 'node:fs';
import type { NetworkPolicy } from '../backends/backend.js';
import type { Capsule } from '../capsule/schema.js';
import type { ReplayOptions } from '../runs/options.js';
import { hasErrorCode } from '../support/errors.js';
import { statePath } from '../support/home.js';
import { listFolder, readJson, writeJson } from '../support/json-file.js';

const noticeLifetimeMs = 14 * 24 * 60 * 60_000;

/** What the host remembers of a kept machine. None of it comes from the machine. */
export interface MachineRecord {
  id: string;
  backend: string;
  runId: string;
  network: NetworkPolicy;
  commit: string;
  argv: string[];
  cwd: string;
  capsule: Capsule;
  options: ReplayOptions;
}

export interface StoppedMachine {
  id: string;
  runId: string;
  reason: 'asked' | 'idle' | 'lost';
  /** The file that holds its edits, or null when there were none. */
  edits: string | null;
  /** Why some edits may be missing from that file. */
  problem?: string;
}

interface Notice {
  machine: StoppedMachine;
  at: number;
  told: boolean;
}

export function machinePath(id: string, ...parts: string[]): string {
  return statePath('machines', id, ...parts);
}

export function recordedIds(): string[] {
  return listFolder(statePath('machines')).filter((name) => !name.includes('.'));
}

export function readMachineRecord(id: string): MachineRecord | null {
  return readJson(machinePath(id, 'machine.json'));
}

export function writeMachineRecord(record: MachineRecord): void {
  mkdirSync(machinePath(record.id), { recursive: true, mode: 0o700 });
  writeJson(machinePath(record.id, 'machine.json'), record);
}

/** Forgets a machine, its `--env` values included, and remembers only what became of its edits. */
export function retire(machine: StoppedMachine): void {
  try {
    if (machine.edits || machine.problem) {
      const notice: Notice = { machine, at: Date.now(), told: machine.reason === 'asked' };
      mkdirSync(statePath('machines'), { recursive: true, mode: 0o700 });
      writeJson(noticePath(machine.id), notice);
    } else rmSync(noticePath(machine.id), { force: true });
  } catch (error) {
    // Whoever asked for the stop is told at once, so a full disk need not fail it.
    if (machine.reason !== 'asked' || !hasErrorCode(error, 'ENOSPC', 'EDQUOT')) throw error;
  }
  rmSync(machinePath(machine.id), { recursive: true, force: true });
}

/** Machines that stopped lately and left edits. */
export function stoppedMachines(): StoppedMachine[] {
  return notices().map(({ machine }) => machine);
}

/** Those that stopped by themselves since the user was last told. */
export function takeUntoldStops(): StoppedMachine[] {
  const untold = notices().filter(({ told }) => !told);
  for (const notice of untold) writeJson(noticePath(notice.machine.id), { ...notice, told: true });
  return untold.map(({ machine }) => machine);
}

/** Says where a stopped machine's edits are. Empty when it had none. */
export function editsNotice({ id, reason, edits, problem }: StoppedMachine): string {
  const how = { asked: '', idle: `Machine ${id} stopped when idle.`, lost: `Machine ${id} has stopped.` };
  const sentences = [problem, edits && `The edits of ${id} are saved in ${edits}`].filter(Boolean);
  return sentences.length > 0 ? [how[reason], ...sentences].join(' ').trim() : '';
}

function notices(): Notice[] {
  const names = listFolder(statePath('machines')).filter((name) => name.endsWith('.stopped'));
  return names.flatMap((name) => {
    const notice = readJson<Notice>(statePath('machines', name));
    if (notice && (!notice.told || Date.now() - notice.at < noticeLifetimeMs)) return [notice];
    rmSync(statePath('machines', name), { force: true });
    return [];
  });
}

function noticePath(id: string): string {
  return statePath('machines', `${id}.stopped`);
}
