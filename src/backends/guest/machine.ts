import { randomBytes } from 'node:crypto';
import { TwinError } from '../../support/errors.js';
import type { ForkSpec, LayerRecord, Machine } from '../backend.js';
import type { GuestConnection } from './connection.js';

/** What only a backend can do to its sandbox. */
export interface Sandbox {
  /** Ends every process, then caches `/tmp`. `destroy` follows, whether or not this worked. */
  commit(key: string, record: LayerRecord): Promise<void>;
  /** Marks the sandbox as kept and lets go of it. */
  keep(): Promise<void>;
  /** Called once, unless the sandbox was kept. */
  destroy(): Promise<void>;
}

export function newMachineId(): string {
  return randomBytes(4).toString('hex');
}

/** Waits for the agent, and makes a `Machine` of the two. The sandbox is destroyed if that fails. */
export async function startMachine(
  connection: GuestConnection,
  sandbox: Sandbox,
  spec: ForkSpec,
): Promise<Machine> {
  let ended: Promise<void> | undefined;
  const end = (last: () => Promise<void>): Promise<void> => {
    spec.signal?.removeEventListener('abort', abort);
    ended ??= last().finally(() => connection.disconnect());
    return ended;
  };
  const stop = (): Promise<void> => end(() => sandbox.destroy());
  const abort = (): void => {
    connection.disconnect();
    stop().catch(() => {});
  };
  const unlessAborted = <T>(work: Promise<T>): Promise<T> =>
    work.catch((error) => {
      spec.signal?.throwIfAborted();
      throw error;
    });
  spec.signal?.addEventListener('abort', abort);
  if (spec.signal?.aborted) abort();
  await unlessAborted(connection.start(spec.purpose)).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    id: connection.id,
    run: (command) => unlessAborted(connection.run(command)),
    upload: (upload) => unlessAborted(connection.upload(upload)),
    download: (paths, options) => connection.download(paths, options),
    refusedHosts: () => connection.refusedHosts(),
    async commit(key, record) {
      try {
        // A machine that died half-way through its work must not become a layer.
        await unlessAborted(connection.call({ op: 'ping' }));
        spec.signal?.removeEventListener('abort', abort);
        await sandbox.commit(key, record);
      } finally {
        await stop();
      }
    },
    async keep(idleMs) {
      await unlessAborted(connection.call({ op: 'keep', idleMs }));
      await sandbox.keep();
      await end(async () => {});
    },
    stop,
  };
}

export function notRunning(id: string): TwinError {
  return new TwinError('machine-lost', `machine ${id} is not running`, {
    hint: '`twin list` shows those that are.',
  });
}
