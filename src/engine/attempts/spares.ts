import type { Machine } from '../../backends/backend.js';
import { keyOf } from '../../support/hash.js';
import type { Session } from '../session.js';
import { type Launch, launchOf, type Setting } from './setting.js';

const EMPTY_ARCHIVE = Buffer.alloc(1024);

/**
 * Starts `count` machines for a setting while `work` is still finding out what to run on them. Most fixes
 * need the baseline's very layers. Nothing has run on a spare, so it is as good as a fork made later.
 */
export async function withSpares<T>(
  session: Session,
  setting: Setting,
  count: number,
  work: () => Promise<T>,
): Promise<T> {
  if (!session.system.forksCheaply) return work();
  const { fork } = await launchOf(session, setting);
  const spares = Array.from({ length: count }, () => startSpare(session, fork).catch(() => null));
  session.spares.set(keyOf(fork), spares);
  try {
    return await work();
  } finally {
    await Promise.all(spares.splice(0).map(async (spare) => (await spare)?.stop()));
  }
}

/** A spare that was started for exactly this, else a new machine. */
export async function machineFor(session: Session, fork: Launch['fork']): Promise<Machine> {
  const spare = await session.spares.get(keyOf(fork))?.shift();
  return spare ?? session.backend.fork({ ...fork, signal: session.signal });
}

async function startSpare({ backend, signal }: Session, fork: Launch['fork']): Promise<Machine> {
  const machine = await backend.fork({ ...fork, signal });
  try {
    // The first archive makes the machine load its unpacker.
    await machine.upload({ archive: { into: '/tmp', tar: EMPTY_ARCHIVE } });
    return machine;
  } catch (error) {
    await machine.stop();
    throw error;
  }
}
