import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { type DownloadOptions, type Machine, offline } from '../../backends/backend.js';
import type { Tree } from '../../source/tree.js';
import { Collector } from '../../support/collector.js';
import { TwinError } from '../../support/errors.js';
import { shellWord } from '../../support/shell.js';
import type { Lab } from '../lab.js';
import type { Environment } from './build.js';
import type { LayerInputs, Stack } from './stack.js';

const MAX_CARRIED_BYTES = 4 * 1024 ** 3;

/** Cache folders that one run of the command filled, and that later forks start with. */
export interface CacheSpec {
  title: string;
  /** Covers all that ran on the machine that filled them. */
  origin: string;
  paths: string[];
  /** The tree of that machine. */
  tree: Tree;
}

export interface Carried extends CacheSpec {
  /** A stack that holds them. */
  stack: Stack;
}

export async function findCarried(lab: Lab, on: Environment, spec: CacheSpec): Promise<Carried | null> {
  const found = await lab.layers.find(on.stack, layerInputs(spec));
  return found && { ...spec, stack: found.stack };
}

/** Saves the folders as an archive, which the host passes on and never opens. */
export async function archiveFolders(
  lab: Lab,
  machine: Machine,
  paths: string[],
  options?: DownloadOptions,
): Promise<string> {
  const file = lab.store.scratchPath();
  await pipeline(machine.download(await expanded(machine, paths), options), limited, createWriteStream(file));
  return file;
}

/** Makes a layer of a spooled archive. Nothing else that the command wrote comes along. */
export async function keepArchived(
  lab: Lab,
  on: Environment,
  spec: CacheSpec,
  file: string,
): Promise<Carried> {
  try {
    const { stack } = await lab.layers.add(on.stack, {
      ...layerInputs(spec),
      title: spec.title,
      async fill(machine) {
        await machine.upload({ archive: { into: '/', tar: createReadStream(file) } });
        return {};
      },
    });
    return { ...spec, stack };
  } finally {
    await rm(file, { force: true });
  }
}

/** The environment with those caches in it, copied over when it has other layers than their first home. */
export async function withCarried(lab: Lab, on: Environment, carried: Carried): Promise<Environment> {
  const { stack } = (await findCarried(lab, on, carried)) ?? (await copy(lab, on, carried));
  return { ...on, stack };
}

async function copy(lab: Lab, on: Environment, carried: Carried): Promise<Carried> {
  const { runId, signal } = lab;
  const fork = { layers: carried.stack.layers, network: offline, runId, signal };
  const machine = await lab.backend.fork({ ...fork, purpose: 'attempt' });
  const file = await archiveFolders(lab, machine, carried.paths).finally(() => machine.stop());
  return keepArchived(lab, on, carried, file);
}

function layerInputs({ title, origin, paths }: CacheSpec): LayerInputs {
  return { inputs: [title, origin, paths], network: offline };
}

async function expanded(machine: Machine, patterns: string[]): Promise<string[]> {
  if (!patterns.some((pattern) => pattern.includes('*'))) return patterns;
  const words = patterns.map((pattern) => pattern.split('*').map(shellWord).join('*'));
  const listing = new Collector(64_000);
  await machine.run({
    argv: ['/bin/sh', '-c', `printf '%s\\0' ${words.join(' ')}`],
    cwd: '/',
    env: {},
    timeoutMs: 60_000,
    onOutput: listing.add,
  });
  return listing.text().split('\0').slice(0, -1);
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > MAX_CARRIED_BYTES)
      throw new TwinError('cache-too-large', 'the command left over 4 GB of caches');
    yield chunk;
  }
}
