import { LRUCache } from 'lru-cache';
import type { Machine } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { keyOf } from '../../support/hash.js';
import type { Session } from '../session.js';
import type { Launch } from './setting.js';

// A spare is a machine that starts while twin is still finding out what to run on it. Nothing has run on
// it, and it serves only a request for its very layers and rules, so a wrong guess costs only its start.

type Fork = Launch['fork'];

const lastForks = new LRUCache<string, Fork>({ max: 20 });

/** Guesses that the fix needs what this process's last verify of the capsule did. */
export async function startSparesAsLastTime(
  session: Session,
  capsule: Capsule,
  count: number,
): Promise<void> {
  const fork = session.options.cache === false ? undefined : lastForks.get(lastForkKey(session, capsule));
  if (fork) await startSpares(session, capsule, { ...fork, runId: session.context.runId }, count);
}

/** Leaves the session with `count` spares of this fork, and no others. */
export async function startSpares(
  session: Session,
  capsule: Capsule,
  fork: Fork,
  count: number,
): Promise<void> {
  if (!session.system.forksCheaply) return;
  lastForks.set(lastForkKey(session, capsule), fork);
  const key = keyOf(fork);
  if (session.spares.key !== key) await stopSpares(session);
  session.spares.key = key;
  const { machines } = session.spares;
  while (machines.length < count) machines.push(newFork(session, fork).catch(() => null));
}

export async function stopSpares({ spares }: Session): Promise<void> {
  await Promise.all(spares.machines.splice(0).map(async (spare) => (await spare)?.stop()));
}

/** A spare that was started for exactly this, else a new machine. */
export async function machineFor(session: Session, fork: Fork): Promise<Machine> {
  const { key, machines } = session.spares;
  return (key === keyOf(fork) ? await machines.shift() : null) ?? newFork(session, fork);
}

function newFork({ backend, signal }: Session, fork: Fork): Promise<Machine> {
  return backend.fork({ ...fork, signal });
}

function lastForkKey({ system, options }: Session, { createdAt, command }: Capsule): string {
  return keyOf(system.id, createdAt, command.argv, options.allowHost);
}
