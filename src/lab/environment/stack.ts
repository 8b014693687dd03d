import { randomUUID } from 'node:crypto';
import type {
  Backend,
  GuestSystem,
  Layer,
  LayerRecord,
  Machine,
  NetworkPolicy,
  SuppliedLayer,
} from '../../backends/backend.js';
import { withBuildLock } from '../../support/build-lock.js';
import { keyOf } from '../../support/hash.js';
import { useCached } from '../../support/prune-lock.js';
import { markBackendUsed } from '../cache/entries.js';
import type { Forks } from '../forks.js';
import type { Journal } from '../journal.js';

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

export function baseStack(system: GuestSystem, supplies: SuppliedLayer[]): Stack {
  const mounts = supplies.map(({ key, guestPath }) => [key, guestPath]);
  return { layers: supplies, id: keyOf(RECIPE_VERSION, system.id, mounts) };
}

/** Finds and builds the layers of one run. Without `useCache` it finds only those that the run has built. */
export class Layers {
  hasBuilt = false;
  private readonly seen = new Set<string>();

  constructor(
    private readonly backend: Backend,
    private readonly forks: Forks,
    private readonly journal: Journal,
    private readonly run: { runId: string; signal: AbortSignal; useCache: boolean },
  ) {}

  /** Puts a layer on the stack, building it unless it is cached. One process builds it; the others wait. */
  async add(below: Stack, spec: LayerSpec): Promise<Stacked> {
    const found = await this.find(below, spec);
    if (found) return found;
    return withBuildLock(
      `layer-${layerKey(below, spec)}`,
      async () => (await this.find(below, spec)) ?? this.build(below, spec),
      this.run.signal,
    );
  }

  async find(below: Stack, spec: LayerInputs): Promise<Stacked | null> {
    const key = layerKey(below, spec);
    const seen = this.seen.has(key);
    if (!seen && !this.run.useCache) return null;
    const lookUp = (): Promise<LayerRecord | null> => this.backend.findLayer(key);
    const record = await (seen ? lookUp() : useCached(lookUp, this.run.signal));
    if (!record) return null;
    this.seen.add(key);
    return { stack: on(below, key, record), record, state: seen ? 'seen' : 'cached' };
  }

  private async build(below: Stack, spec: LayerSpec): Promise<Stacked> {
    const fork = { layers: below.layers, network: spec.network, runId: this.run.runId };
    const machine = await this.forks.start({ ...fork, purpose: 'build' });
    this.journal.lastMachineId = machine.id;
    try {
      const { notes = [], data } = await spec.fill(machine);
      const key = layerKey(below, spec);
      const record = { title: spec.title, notes, data: { ...data, build: randomUUID() } };
      await markBackendUsed(this.backend);
      await machine.commit(key, record);
      this.hasBuilt = true;
      this.seen.add(key);
      return { stack: on(below, key, record), record, state: 'built' };
    } finally {
      for (const host of machine.refusedHosts()) this.journal.refusedHosts.add(host);
      await machine.stop();
    }
  }
}

function layerKey(below: Stack, { inputs, network }: LayerInputs): string {
  return keyOf(below.id, inputs, network);
}

function on(below: Stack, key: string, record: LayerRecord): Stack {
  return { layers: [...below.layers, { kind: 'built', key }], id: keyOf(key, record.data?.build) };
}
