import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { ImageInfo } from 'dockerode';
import { withBuildLock } from '../../support/build-lock.js';
import { hasErrorCode } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import type { CachedLayer, Layer, LayerRecord, SuppliedLayer } from '../backend.js';
import { newMachineId } from '../guest/machine.js';
import type { Kit } from '../remote/kit.js';
import { layerMissing, supplyArchive } from '../remote/supply-archive.js';
import { createContainer, labels, listContainers, removeContainer } from './containers.js';
import { type Engine, slowMs } from './engine.js';
import { commitImage, factsOf, type Image, inspectImage, layerLabel, layerRepository } from './images.js';

/** An image to start a machine from, and the keys of the layers in it. */
export interface Stacked {
  image: Image;
  keys: string[];
}

/** Each layer is an image that holds all beneath it, so a fork needs only the topmost. */
export class ImageLayers {
  /** Spares a fork the question that `find` has just asked. */
  private readonly found = new Map<string, Image>();

  constructor(private readonly engine: Engine) {}

  async find(key: string): Promise<LayerRecord | null> {
    return (await this.look(key))?.facts?.record ?? null;
  }

  /** The top built layer, or else the base, with whatever supplies it lacks on top. */
  async stack(base: Image, kit: Kit, layers: Layer[], signal?: AbortSignal): Promise<Stacked> {
    const keys = layers.filter((layer) => layer.kind === 'built').map(({ key }) => key);
    const top = keys.at(-1);
    let image = top ? (this.found.get(top) ?? (await this.look(top))) : base;
    if (!image) throw layerMissing(`the layer ${top}`);
    const supplied = layers.filter((layer) => layer.kind === 'supplied');
    for (const group of [[...kit.files, ...kit.folders], ...supplied.map((layer) => [layer])]) {
      const supply = keyOf(group.map(({ key, guestPath }) => [key, guestPath])).slice(0, 16);
      if (image.facts?.supplies.includes(supply)) continue;
      const below: Image = image;
      const key = keyOf(below.id, supply);
      const build = async (): Promise<Image> =>
        (await this.look(key)) ?? this.supply(below, key, { supply, group }, signal);
      image =
        this.found.get(key) ?? (await this.look(key)) ?? (await withBuildLock(`image-${key}`, build, signal));
      keys.push(key);
    }
    return { image, keys };
  }

  async commit(id: string, below: Image, key: string, record: LayerRecord, supply?: string): Promise<Image> {
    const supplies = [...(below.facts?.supplies ?? []), ...(supply ? [supply] : [])];
    await commitImage(this.engine, id, keyOf(key), { key, record, supplies, belowBytes: below.bytes });
    const image = await this.look(key);
    if (!image) throw layerMissing(`the layer ${key}`);
    return image;
  }

  async list(): Promise<CachedLayer[]> {
    const layers = new Map<string, CachedLayer>();
    // A layer that was rebuilt leaves its old image, which counts with it and goes with it.
    for (const { Labels, Size, Created } of await this.images()) {
      const facts = factsOf(Labels);
      if (!facts) continue;
      const { key, record, belowBytes } = facts;
      const bytes = (layers.get(key)?.bytes ?? 0) + Math.max(0, Size - belowBytes);
      const lastUsedMs = statSync(usePath(key), { throwIfNoEntry: false })?.mtimeMs ?? Created * 1000;
      layers.set(key, { key, title: record.title, bytes, lastUsedMs });
    }
    return [...layers.values()];
  }

  async remove(key: string): Promise<boolean> {
    const [containers, images] = await Promise.all([listContainers(this.engine), this.images()]);
    if (containers.some(({ Labels }) => Labels[labels.layers]?.split(' ').includes(key))) return false;
    this.found.delete(key);
    for (const { Id, RepoTags } of images.filter(({ Labels }) => factsOf(Labels)?.key === key)) {
      // By its name, an image that others are built on is let go of, and is deleted with the last of them.
      const name = RepoTags?.includes(nameOf(key)) ? nameOf(key) : Id;
      await this.engine
        .ask('remove a layer', () => this.engine.docker.getImage(name).remove())
        .catch((error) => {
          if (!hasErrorCode(error, 'engine-404', 'engine-409')) throw error;
        });
    }
    if (await inspectImage(this.engine, nameOf(key))) return false;
    rmSync(usePath(key), { force: true });
    return true;
  }

  private async look(key: string): Promise<Image | null> {
    const image = await inspectImage(this.engine, nameOf(key));
    this.found.delete(key);
    if (!image) return null;
    this.found.set(key, image);
    mkdirSync(cachePath('docker', 'used'), { recursive: true });
    writeFileSync(usePath(key), key);
    return image;
  }

  /** Copies into a container that never runs, so the image needs no tar. */
  private async supply(
    below: Image,
    key: string,
    { supply, group }: { supply: string; group: SuppliedLayer[] },
    signal?: AbortSignal,
  ): Promise<Image> {
    const { engine } = this;
    const id = newMachineId();
    try {
      const container = await createContainer(engine, { id, image: below.id, script: '' });
      for (const layer of group) {
        const archive = await supplyArchive(layer);
        await engine.ask(
          `copy ${layer.guestPath}`,
          (abortSignal) => container.putArchive(archive, { path: '/', copyUIDGID: false, abortSignal }),
          { ms: slowMs, signal },
        );
      }
      const title = group.length > 1 ? "twin's own programs" : `supply ${group[0]?.guestPath}`;
      return await this.commit(id, below, key, { title, notes: [] }, supply);
    } finally {
      await removeContainer(engine, id).catch(() => {});
    }
  }

  private images(): Promise<ImageInfo[]> {
    return this.engine.ask('list its images', (abortSignal) =>
      this.engine.docker.listImages({ filters: { label: [layerLabel] }, abortSignal }),
    );
  }
}

function nameOf(key: string): string {
  return `${layerRepository}:${keyOf(key)}`;
}

/** An image's labels cannot change, so the time of its last use is kept here. */
function usePath(key: string): string {
  return cachePath('docker', 'used', keyOf(key));
}
