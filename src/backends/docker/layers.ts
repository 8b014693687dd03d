import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { withBuildLock } from '../../support/build-lock.js';
import { hasErrorCode } from '../../support/errors.js';
import { keyOf } from '../../support/hash.js';
import { cachePath } from '../../support/home.js';
import type { CachedLayer, Layer, LayerRecord, SuppliedLayer } from '../backend.js';
import { newMachineId } from '../guest/machine.js';
import type { Kit } from '../remote/kit.js';
import { layerMissing, supplyArchive } from '../remote/supply-archive.js';
import { createContainer, labels, listContainers, removeContainer } from './containers.js';
import { type Engine, ifMissing, slowMs } from './engine.js';
import { commitImage, type Image, imageName, inspectImage, keysIn, listLayerImages } from './images.js';

/** Supplied layers that make one image. */
interface Supply {
  title: string;
  layers: SuppliedLayer[];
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
  async stack(base: Image, kit: Kit, layers: Layer[], signal?: AbortSignal): Promise<Image> {
    const top = layers.findLast((layer) => layer.kind === 'built')?.key;
    let image = top ? (this.found.get(top) ?? (await this.look(top))) : base;
    if (!image) throw layerMissing(`the layer ${top}`);
    const supplies: Supply[] = [
      { title: "twin's own programs", layers: [...kit.files, ...kit.folders] },
      ...layers.flatMap((layer) =>
        layer.kind === 'supplied' ? { title: layer.guestPath, layers: [layer] } : [],
      ),
    ];
    for (const supply of supplies) image = await this.withSupply(image, supply, signal);
    return image;
  }

  async commit(id: string, below: Image, key: string, record: LayerRecord, added = {}): Promise<Image> {
    const supplies = { ...below.facts?.supplies, ...added };
    await commitImage(this.engine, id, {
      key,
      record,
      supplies,
      below: keysIn(below),
      belowBytes: below.bytes,
    });
    const image = await this.look(key);
    if (!image) throw layerMissing(`the layer ${key}`);
    return image;
  }

  async list(): Promise<CachedLayer[]> {
    const layers = new Map<string, CachedLayer>();
    // A layer that was rebuilt leaves its old image, which counts with it and goes with it.
    for (const { facts, bytes: allBytes, createdMs, isReplaced } of await listLayerImages(this.engine)) {
      const { key, record, belowBytes } = facts;
      const bytes = (layers.get(key)?.bytes ?? 0) + Math.max(0, allBytes - belowBytes);
      const lastUsedMs = statSync(usePath(key), { throwIfNoEntry: false })?.mtimeMs ?? createdMs;
      const title = (isReplaced && layers.get(key)?.title) || record.title;
      layers.set(key, { key, title, bytes, lastUsedMs });
    }
    return [...layers.values()];
  }

  /** Takes the layers on top of it along, since they hold its files. */
  async remove(key: string): Promise<boolean> {
    const { engine } = this;
    const [containers, images] = await Promise.all([listContainers(engine), listLayerImages(engine)]);
    if (containers.some(({ Labels }) => Labels[labels.layers]?.split(' ').includes(key))) return false;
    const doomed = images.filter((image) => keysIn(image).includes(key));
    try {
      for (const { id, facts } of doomed.sort((one, other) => keysIn(other).length - keysIn(one).length)) {
        this.found.delete(facts.key);
        await engine.ask('remove a layer', () => engine.docker.getImage(id).remove()).catch(ifMissing);
        rmSync(usePath(facts.key), { force: true });
      }
      return true;
    } catch (error) {
      if (hasErrorCode(error, 'engine-409')) return false;
      throw error;
    }
  }

  private async look(key: string): Promise<Image | null> {
    const image = await inspectImage(this.engine, imageName(key));
    this.found.delete(key);
    if (!image) return null;
    this.found.set(key, image);
    mkdirSync(cachePath('docker', 'used'), { recursive: true });
    for (const used of keysIn(image).reverse()) writeFileSync(usePath(used), used);
    return image;
  }

  private async withSupply(below: Image, { title, layers }: Supply, signal?: AbortSignal): Promise<Image> {
    const version = keyOf(layers.map(({ key, guestPath }) => [key, guestPath]));
    if (below.facts?.supplies[title] === version) return below;
    const key = keyOf(below.id, version);
    const build = async (): Promise<Image> => {
      const id = newMachineId();
      try {
        await this.copyInto(id, below, layers, signal);
        return await this.commit(id, below, key, { title, notes: [] }, { [title]: version });
      } finally {
        await removeContainer(this.engine, id).catch(() => {});
      }
    };
    const known = this.found.get(key) ?? (await this.look(key));
    return known ?? withBuildLock(`image-${key}`, async () => (await this.look(key)) ?? build(), signal);
  }

  /** The container never runs, so the image needs no tar. */
  private async copyInto(
    id: string,
    below: Image,
    layers: SuppliedLayer[],
    signal?: AbortSignal,
  ): Promise<void> {
    const container = await createContainer(this.engine, { id, image: below.id, script: '' });
    for (const layer of layers) {
      const archive = await supplyArchive(layer);
      await this.engine.ask(
        `copy ${layer.guestPath}`,
        (abortSignal) => container.putArchive(archive, { path: '/', copyUIDGID: false, abortSignal }),
        { ms: slowMs, signal },
      );
    }
  }
}

/** An image's labels cannot change, so the time of its last use is kept here. */
function usePath(key: string): string {
  return cachePath('docker', 'used', keyOf(key));
}
