import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { explain, hasErrorCode, TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { setting } from '../../support/setting.js';
import { recordOf } from '../../support/shapes.js';
import type { MachineInfo } from '../backend.js';
import type { Account } from './account.js';
import { hasEndedScript } from './cell.js';
import { ask } from './rest.js';

export const template = 'base';
/** How long a sandbox outlives a twin that was killed. An open control socket renews it. */
const abandonedMs = 3 * 60_000;
const killRounds = 8;

/** A Solari sandbox, which holds one machine at a time. Only `id` may be shown: `sandboxId` is signed. */
export interface Sandbox extends MachineInfo {
  account: Account;
  sandboxId: string;
}

export function sandboxSize(): { cpu: number; memMb: number; diskGb: number } {
  return {
    cpu: 2,
    memMb: setting('TWIN_SOLARI_MEMORY_MB', 2048),
    diskGb: setting('TWIN_SOLARI_DISK_GB', 20),
  };
}

export async function createSandbox(
  account: Account,
  machine: MachineInfo,
  signal?: AbortSignal,
): Promise<Sandbox> {
  const body = {
    template,
    kind: 'sandbox',
    ...sandboxSize(),
    metadata: { twin: markOf(account), machine: machine.id, run: machine.runId, state: machine.state },
    timeoutMs: abandonedMs,
    lifecycle: { onTimeout: 'kill' },
  };
  try {
    const { sandboxId } = await ask(account, { method: 'POST', body, idempotencyKey: randomUUID(), signal });
    if (typeof sandboxId === 'string' && sandboxId) return { ...machine, account, sandboxId };
    throw new TwinError('solari-failed', 'Solari named no sandbox', { hint: 'Check SOLARI_BASE_URL.' });
  } catch (error) {
    // A request whose answer was lost may still have made one.
    if (!hasErrorCode(error, 'solari-refused')) await killMachine(account, machine.id).catch(() => {});
    throw error;
  }
}

/** The sandboxes that twin made with this key. Listings show killed ones for minutes, so each is asked after. */
export async function listSandboxes(account: Account, machineId?: string): Promise<Sandbox[]> {
  const listed = await listing(account, machineId);
  const gone = await Promise.all(listed.map(isOver));
  return listed.filter((_, at) => !gone[at]);
}

export async function killMachine(account: Account, machineId: string): Promise<void> {
  await Promise.all((await listing(account, machineId)).map(killSandbox));
}

/** A DELETE can succeed in name only, and a sandbox can come back after one 404, so it must be missed twice. */
export async function killSandbox(sandbox: Sandbox): Promise<void> {
  const { account, sandboxId, id } = sandbox;
  let why = 'Solari still shows it as running.';
  try {
    for (let round = 0; round < killRounds; round++) {
      await ask(account, { method: 'DELETE', sandboxId }).catch((error) => {
        if (!hasErrorCode(error, 'solari-gone', 'solari-failed')) throw error;
      });
      const wasGone = await isGone(sandbox);
      await sleep(Math.min(250 * 2 ** round, 5000));
      if (wasGone && (await isGone(sandbox))) return;
    }
  } catch (error) {
    why = explain(error);
  }
  throw new TwinError('stop-failed', `machine ${id} may still be running, and billed`, {
    hint: `${why} Stop it with \`twin stop --backend solari ${id}\`. Left alone, it expires.`,
  });
}

export async function expireWhenIdle({ account, sandboxId }: Sandbox, timeoutMs: number): Promise<void> {
  await ask(account, { method: 'POST', sandboxId, suffix: '/timeout', body: { timeoutMs } });
}

export async function previewUrl({ account, sandboxId }: Sandbox, port: number): Promise<string> {
  const { url } = await ask(account, { method: 'GET', sandboxId, suffix: `/ports/${port}` });
  if (typeof url === 'string' && URL.canParse(url)) return url;
  throw new TwinError('solari-failed', 'Solari gave no preview URL', { hint: 'Try again later.' });
}

async function listing(account: Account, machineId?: string): Promise<Sandbox[]> {
  const query = new URLSearchParams({ 'metadata.twin': markOf(account), limit: '100' });
  if (machineId) query.set('metadata.machine', machineId);
  const found = new Map<string, Sandbox>();
  for (;;) {
    const { sandboxes, nextCursor } = await ask(account, { method: 'GET', suffix: `?${query}` });
    for (const view of Array.isArray(sandboxes) ? sandboxes : []) {
      const sandbox = ownSandbox(account, view);
      if (sandbox && (machineId ?? sandbox.id) === sandbox.id) found.set(sandbox.sandboxId, sandbox);
    }
    if (typeof nextCursor !== 'string' || !nextCursor) return [...found.values()];
    query.set('cursor', nextCursor);
  }
}

/** The filter is checked again here, since `twin stop` must never end somebody else's sandbox. */
function ownSandbox(account: Account, view: unknown): Sandbox | null {
  const { sandboxId, metadata } = recordOf(view);
  const { twin, machine, run, state } = recordOf(metadata);
  const isName = (value: unknown): value is string => typeof value === 'string' && /^\w{1,40}$/.test(value);
  if (twin !== markOf(account) || typeof sandboxId !== 'string' || !isName(machine) || !isName(run))
    return null;
  return { id: machine, runId: run, state: state === 'kept' ? 'kept' : 'running', account, sandboxId };
}

/** Asking after a sandbox renews it, so one whose kept machine has ended is killed here and now. */
async function isOver(sandbox: Sandbox): Promise<boolean> {
  if (await isGone(sandbox)) return true;
  if (sandbox.state !== 'kept') return false;
  const { account, sandboxId } = sandbox;
  const body = { cmd: 'sh', args: ['-c', hasEndedScript], timeoutMs: 20_000 };
  const answer = await ask(account, { method: 'POST', sandboxId, suffix: '/exec', body }).catch(() => null);
  if (answer?.exitCode !== 0) return false;
  await killSandbox(sandbox);
  return true;
}

async function isGone({ account, sandboxId }: Sandbox): Promise<boolean> {
  try {
    return (await ask(account, { method: 'GET', sandboxId })).state === 'gone';
  } catch (error) {
    if (hasErrorCode(error, 'solari-gone')) return true;
    throw error;
  }
}

/** The same on every computer that has the key, and different for each key of an organisation. */
function markOf({ key }: Account): string {
  return keyOf('solari owner', key).slice(0, 16);
}
