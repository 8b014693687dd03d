import type { Backend, MachineInfo } from '../backends/backend.js';
import { defaultBackendName, openBackend } from '../backends/index.js';
import { explain, TwinError, usageError } from '../support/errors.js';
import { isLookedAfter } from './keeper.js';
import { editsNotice, readMachineRecord, recordedIds, retire, stoppedMachines } from './records.js';
import { savedEdits, saveEdits } from './saved-edits.js';

export interface ListedMachine extends MachineInfo {
  backend: string;
}

interface MachineList {
  machines: ListedMachine[];
  /** One sentence for each backend that may hold machines but did not answer. */
  unreachable: string[];
}

/** The machines of the named backend; else of the default one and of any that holds a kept machine. */
export async function listMachines(backend?: string): Promise<MachineList> {
  const records = recordedIds().flatMap((id) => readMachineRecord(id) ?? []);
  const names = backend ? [backend] : [defaultBackendName(), ...records.map((record) => record.backend)];
  const list: MachineList = { machines: [], unreachable: [] };
  for (const name of new Set(names)) {
    const opened = await openBackend(name);
    try {
      const running = await opened.list();
      list.machines.push(...running.map((machine) => ({ ...machine, backend: name })));
      for (const { id, runId } of records.filter((record) => record.backend === name)) {
        if (running.some((machine) => machine.id === id) || !readMachineRecord(id)) continue;
        if (!isLookedAfter(id)) await settleLost(opened, id, runId);
      }
    } catch (error) {
      list.unreachable.push(`The ${name} backend did not answer: ${explain(error)}`);
    }
  }
  return list;
}

/** The machine whose id starts with `prefix`. Without one: the only kept machine, else the only machine. */
export async function findMachine(prefix: string | undefined, backend?: string): Promise<ListedMachine> {
  const { machines, unreachable } = await listMachines(backend);
  const kept = machines.filter(({ state }) => state === 'kept');
  const candidates = prefix || kept.length === 0 ? machines : kept;
  const matches = candidates.filter(({ id }) => id.startsWith(prefix?.toLowerCase() ?? ''));
  const [machine, ...others] = matches;
  if (!machine) throw noSuchMachine(prefix, unreachable);
  if (others.length === 0) return machine;
  const ids = matches.map(({ id }) => id).join(', ');
  throw prefix
    ? usageError(`${matches.length} machines start with "${prefix}": ${ids}`, 'Give more of the id.')
    : usageError(`${matches.length} machines are running: ${ids}`, 'Name one, by the start of its id.');
}

/** A machine that ended with nobody to see to it may have edits that were not saved yet. */
async function settleLost(backend: Backend, id: string, runId: string): Promise<void> {
  const remains = await backend.salvage?.(id);
  const problem = remains
    ? await saveEdits({ ...remains, id }, runId).finally(() => remains.stop())
    : `Edits made on ${id} in its last seconds of use may be missing.`;
  if (remains) await backend.stop(id);
  // Another process may have settled it meanwhile.
  if (!remains && !readMachineRecord(id)) return;
  retire({ id, runId, reason: 'lost', edits: savedEdits({ id, runId }), ...(problem && { problem }) });
}

function noSuchMachine(prefix: string | undefined, unreachable: string[]): TwinError {
  const stopped = stoppedMachines().filter(({ id }) => id.startsWith(prefix?.toLowerCase() ?? ''));
  const next = 'See those that run with `twin list`, or keep one with `twin replay --keep`.';
  const message = prefix
    ? `no running machine starts with "${prefix.slice(0, 40)}"`
    : 'no machine is running';
  return new TwinError('unknown-machine', message, {
    hint: [next, ...unreachable, ...stopped.slice(-3).map(editsNotice)].join('\n'),
  });
}
