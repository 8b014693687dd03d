// Sandboxes that start before a fork asks for them. Nothing has run in a spare, and it serves one fork of its
// very blueprint, so a wrong guess costs only its start.
import { type Blueprint, type Booted, boot } from './sandbox.js';

const MAX_SPARES = 8;
const MAX_IDLE_MS = 5 * 60_000;
const CHECK_MS = 1000;

interface Spare {
  blueprint: Blueprint;
  /** The run that it was started for or after. */
  runId: string;
  booted: Booted;
  checker: NodeJS.Timeout;
}

/** Oldest first. */
const spares = new Set<Spare>();

process.once('exit', () => dropSpares());

/** Starts spares until there are `count` of this blueprint. They do not keep the process alive. */
export async function addSpares(blueprint: Blueprint, runId: string, count: number): Promise<void> {
  while (sparesOf(blueprint).length < Math.min(count, MAX_SPARES)) {
    const booted = await boot(blueprint, { runId, state: 'spare' });
    booted.launched.holdProcess(false);
    const expiresAt = performance.now() + MAX_IDLE_MS;
    // Another process may prune the layers beneath it.
    const check = (): void => {
      if (performance.now() > expiresAt || !booted.isIntact()) drop(spare);
    };
    const spare: Spare = { blueprint, runId, booted, checker: setInterval(check, CHECK_MS).unref() };
    spares.add(spare);
    const others = [...spares].filter((other) => other.blueprint.key !== blueprint.key);
    for (const oldest of others.slice(0, Math.max(0, spares.size - MAX_SPARES))) drop(oldest);
  }
}

export function takeSpare(blueprint: Blueprint): Booted | undefined {
  const [spare] = sparesOf(blueprint);
  if (!spare) return undefined;
  forget(spare);
  spare.booted.launched.holdProcess(true);
  return spare.booted;
}

/** Those of one run, or all. */
export function dropSpares(runId?: string): void {
  for (const spare of spares) if (runId === undefined || spare.runId === runId) drop(spare);
}

function sparesOf({ key }: Blueprint): Spare[] {
  for (const spare of spares) if (!spare.booted.isIntact()) drop(spare);
  return [...spares].filter(({ blueprint }) => blueprint.key === key);
}

function drop(spare: Spare): void {
  forget(spare);
  spare.booted.launched.abandon();
  spare.blueprint.host.store.release(spare.booted.lease.id);
}

function forget(spare: Spare): void {
  clearInterval(spare.checker);
  spares.delete(spare);
}
