import { randomUUID } from 'node:crypto';
import type { Layer, LayerRecord, Machine, NetworkPolicy, SuppliedLayer } from '../../backends/backend.js';
import { withBuildLock } from '../../support/build-lock.js';
import { keyOf } from '../../support/hash.js';
import { markBackendUsed } from '../cache/entries.js';
import type { Session } from '../session.js';

/** Raise it when the same inputs would now build a different layer. */
const RECIPE_VERSION = 1;

export interface Stack {
  layers: Layer[];
  /** Covers each layer's key and the very build of it, since two builds of one key can differ. */
  id: string;
}

export interface LayerInputs {
  /** Everything that goes into the layer, apart from the stack beneath and the network. */
  inputs: unknown;
  network: NetworkPolicy;
}

interface LayerSpec extends LayerInputs {
  title: string;
  fill(machine: Machine): Promise<Partial<LayerRecord>>;
}

interface Stacked {
  stack: Stack;
  record: LayerRecord;
  /** `seen` is a layer that this run has already reported. */
  state: 'built' | 'cached' | 'seen';
}

export function baseStack({ system }: Session, supplies: SuppliedLayer[]): Stack {
  const mounts = supplies.map(({ key, guestPath }) => [key, guestPath]);
  return { layers: supplies, id: keyOf(RECIPE_VERSION, system.id, mounts) };
}

/** Puts a layer on the stack, building it unless it is cached. One process builds it; the others wait. */
export async function stackLayer(session: Session, below: Stack, spec: LayerSpec): Promise<Stacked> {
  const found = await findOnStack(session, below, spec);
  if (found) return found;
  return withBuildLock(
    `layer-${layerKey(below, spec)}`,
    async () => (await findOnStack(session, below, spec)) ?? build(session, below, spec),
    session.signal,
  );
}

export async function findOnStack(
  session: Session,
  below: Stack,
  spec: LayerInputs,
): Promise<Stacked | null> {
  const key = layerKey(below, spec);
  const seen = session.layersSeen.has(key);
  const record = seen || session.options.cache !== false ? await session.backend.findLayer(key) : null;
  if (!record) return null;
  session.layersSeen.add(key);
  return { stack: on(below, key, record), record, state: seen ? 'seen' : 'cached' };
}

async function build(session: Session, below: Stack, spec: LayerSpec): Promise<Stacked> {
  const machine = await session.backend.fork({
    layers: below.layers,
    network: spec.network,
    purpose: 'build',
    runId: session.context.runId,
    signal: session.signal,
  });
  session.lastMachineId = machine.id;
  try {
    const { notes = [], data } = await spec.fill(machine);
    const key = layerKey(below, spec);
    const record = { title: spec.title, notes, data: { ...data, build: randomUUID() } };
    await markBackendUsed(session.backend);
    await machine.commit(key, record);
    session.built.add(key);
    session.layersSeen.add(key);
    return { stack: on(below, key, record), record, state: 'built' };
  } finally {
    for (const host of machine.refusedHosts()) session.refusedHosts.add(host);
    await machine.stop();
  }
}

function layerKey(below: Stack, { inputs, network }: LayerInputs): string {
  return keyOf(below.id, inputs, network);
}

function on(below: Stack, key: string, record: LayerRecord): Stack {
  return { layers: [...below.layers, { kind: 'built', key }], id: keyOf(key, record.data?.build) };
}
