import { createReadStream } from 'node:fs';
import { TwinError } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import type { ForkSpec, Layer, SuppliedLayer } from '../backend.js';
import { GuestConnection } from '../guest/connection.js';
import { machineLimits } from '../limits.js';
import { type ArchiveLayers, packed } from '../remote/archive-layers.js';
import { bootCommand, keepInTouch } from '../remote/boot.js';
import { kitFor } from '../remote/kit.js';
import { readSurvey, surveyScript } from '../remote/survey.js';
import {
  copyScript,
  emptyTree,
  endScript,
  prepareScript,
  startScript,
  supplyFolder,
  unpackScript,
} from './cell.js';
import type { Control } from './control.js';
import { template } from './sandboxes.js';
import { runScript, Script } from './script.js';

/** Each is a whole `/tmp`, on a disk of 20 GB at most. */
const maxTrees = 4;

/**
 * What a run has put in one sandbox. Supplies and layers cross the network once, and become pristine trees
 * that no machine can reach. Each machine gets a copy of one, which costs far less than a snapshot.
 */
export class Workshop {
  private readonly supplies = new Set<string>();
  /** The one used last comes last. */
  private readonly trees = new Set<string>();

  constructor(
    readonly control: Control,
    private readonly layers: ArchiveLayers,
  ) {}

  /** Makes a new sandbox ready for cells. */
  async equip(): Promise<void> {
    const output = await runScript(this.control, `set +e\n${surveyScript}`);
    const survey = readSurvey(output, `"${template}" of Solari`);
    if (survey.arch !== 'x64') {
      throw new TwinError('bad-image', `Solari's guest is ${survey.arch}, and twin expects x64`, {
        hint: 'Use another backend.',
      });
    }
    const { files, folders } = await kitFor(survey);
    await Promise.all([
      runScript(this.control, prepareScript),
      ...[...files, ...folders].map((layer) => this.unpack(layer, '/')),
    ]);
  }

  /** Starts the cell. Its agent has yet to answer. */
  async start(spec: ForkSpec): Promise<GuestConnection> {
    const supplied = spec.layers.filter((layer) => layer.kind === 'supplied');
    const supplies = new Map(supplied.map((layer) => [keyOf(layer.key, layer.guestPath), layer]));
    for (const [name, layer] of supplies) {
      if (!this.supplies.has(name)) await this.unpack(layer, supplyFolder(name));
      this.supplies.add(name);
    }
    return this.startCell(await this.grow(spec), spec, supplies);
  }

  /** Ends the cell. Given the stack that its `/tmp` now amounts to, keeps that as a pristine tree. */
  async end(stack?: Layer[]): Promise<void> {
    const tree = stack && this.treeOf(stack);
    if (tree) this.trees.add(tree);
    const dropped = [...this.trees].slice(0, -maxTrees);
    for (const old of dropped) this.trees.delete(old);
    await runScript(this.control, endScript(tree, dropped));
  }

  /** The tree for a stack. A cell unpacks the layers that are missing, since they are a stranger's. */
  private async grow(spec: ForkSpec): Promise<string> {
    const stack = spec.layers.filter((layer) => layer.kind === 'built');
    const present = 1 + stack.findLastIndex((_, at) => this.trees.has(this.treeOf(stack.slice(0, at + 1))));
    const below = this.treeOf(stack.slice(0, present));
    if (this.trees.delete(below)) this.trees.add(below);
    if (present === stack.length) return below;
    const loader = await this.startCell(below, spec, new Map());
    try {
      await loader.start();
      for (const layer of stack.slice(present)) await this.layers.send(loader, layer);
      await this.end(stack);
    } finally {
      loader.disconnect();
    }
    return this.treeOf(stack);
  }

  private async startCell(
    tree: string,
    spec: ForkSpec,
    supplies: Map<string, SuppliedLayer>,
  ): Promise<GuestConnection> {
    const script = startScript(
      bootCommand(spec, { processes: machineLimits().processes }),
      supplies,
      spec.superuser,
    );
    await runScript(this.control, copyScript(tree));
    return connectThrough(this.control, script, { serve: spec.network });
  }

  private treeOf(stack: Layer[]): string {
    const builds = stack.flatMap(({ kind, key }) => (kind === 'built' ? this.layers.buildOf(key) : []));
    return builds.length > 0 ? keyOf(builds) : emptyTree;
  }

  private async unpack(layer: SuppliedLayer, into: string): Promise<void> {
    await runScript(this.control, unpackScript(layer, into), createReadStream(await packed(layer)));
  }
}

/** A connection to the agent at the other end of a script. It gives the true reason when that ends. */
export function connectThrough(
  control: Control,
  script: string,
  options: GuestConnection['options'],
): GuestConnection {
  const stream = new Script(control, script);
  stream.once('end', () => connection.disconnect(`its agent ended: ${stream.complaint()}`));
  stream.once('error', (error) => connection.disconnect(control.endedBecause ?? error.message));
  const connection = new GuestConnection(control.sandbox.id, stream, options);
  keepInTouch(connection);
  return connection;
}
