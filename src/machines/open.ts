import type { AttachedMachine } from '../backends/backend.js';
import { openBackend } from '../backends/index.js';
import { TwinError } from '../support/errors.js';
import { systemPath } from '../support/guest-paths.js';
import { findMachine, type ListedMachine } from './find.js';
import { ensureKeeper } from './keeper.js';
import { type MachineRecord, readMachineRecord, recordedIds } from './records.js';
import { sessionTerm, shellScript } from './scripts.js';

/** A kept machine, ready for use. */
export interface OpenMachine extends ListedMachine {
  connection: AttachedMachine;
  /** Null for a machine that another computer kept. */
  record: MachineRecord | null;
  shell: 'bash' | 'sh';
}

export const plainEnv = { PATH: systemPath.join(':') };
export const shellStart = {
  argv: ['/bin/sh', shellScript],
  cwd: '/',
  env: { ...plainEnv, TERM: sessionTerm },
};

// A long-lived server connects to each machine once. An unused connection keeps neither side alive.
const connections = new Map<string, Promise<OpenMachine>>();

/** The kept machine whose id starts with `prefix`, or the only one. */
export async function openMachine(prefix?: string, backend?: string): Promise<OpenMachine> {
  const [only, ...others] = recordedIds().filter((id) => id.startsWith(prefix ?? ''));
  const known = others.length === 0 && !backend ? connections.get(only ?? prefix ?? '') : undefined;
  const machine = await (known ?? connectOnce(await findMachine(prefix, backend)));
  if (machine.record) await ensureKeeper(machine.id);
  return machine;
}

/** The shell that the machine has. Throws unless it was kept for people to enter. */
export async function checkEntry(connection: AttachedMachine): Promise<OpenMachine['shell']> {
  const script = `test -f ${shellScript} || exit 1; command -v bash || exit 2`;
  const { exitCode } = await connection.run({
    argv: ['sh', '-c', script],
    cwd: '/',
    env: plainEnv,
    timeoutMs: 60_000,
  });
  if (exitCode === 1) throw notKept(connection.id);
  return exitCode === 0 ? 'bash' : 'sh';
}

function connectOnce(listed: ListedMachine): Promise<OpenMachine> {
  const known = connections.get(listed.id);
  if (known) return known;
  const opening = connect(listed);
  const forget = (): boolean => connections.delete(listed.id);
  connections.set(listed.id, opening);
  opening.then(({ connection }) => connection.closed).then(forget, forget);
  return opening;
}

async function connect(listed: ListedMachine): Promise<OpenMachine> {
  if (listed.state !== 'kept') throw notKept(listed.id);
  const connection = await (await openBackend(listed.backend)).attach(listed.id);
  const shell = await checkEntry(connection).catch((error) => {
    connection.disconnect();
    throw error;
  });
  return { ...listed, connection, shell, record: readMachineRecord(listed.id) };
}

function notKept(id: string): TwinError {
  return new TwinError(
    'not-kept',
    `machine ${id} was not kept by \`twin replay --keep\` (no ${shellScript})`,
  );
}
