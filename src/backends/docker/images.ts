import { keyOf } from '../../support/hash.js';
import type { LayerRecord } from '../backend.js';
import { containerName } from './containers.js';
import { type Engine, ifMissing, slowMs } from './engine.js';

/** Under `localhost/`, so that no engine looks for a missing one in a registry. */
const repository = 'localhost/twin-layer';
const layerLabel = 'twin.layer';

/** What an image's label says of it. */
interface LayerFacts {
  key: string;
  record: LayerRecord;
  /** The keys of the layers beneath, bottom first. */
  below: string[];
  belowBytes: number;
  /** The version of each supply in the image, by title. */
  supplies: Record<string, string>;
}

export interface Image {
  id: string;
  bytes: number;
  volumes: string[];
  /** Null for an image that is not twin's. */
  facts: LayerFacts | null;
}

export function imageName(key: string): string {
  return `${repository}:${keyOf(key)}`;
}

/** Of all the layers in an image, bottom first. */
export function keysIn({ facts }: Pick<Image, 'facts'>): string[] {
  return facts ? [...facts.below, facts.key] : [];
}

export async function inspectImage(engine: Engine, name: string): Promise<Image | null> {
  const found = await engine
    .ask('inspect an image', () => engine.docker.getImage(name).inspect())
    .catch(ifMissing);
  if (!found) return null;
  const { Labels, Volumes } = found.Config ?? {};
  return { id: found.Id, bytes: found.Size, volumes: Object.keys(Volumes ?? {}), facts: factsOf(Labels) };
}

interface ListedImage {
  id: string;
  bytes: number;
  createdMs: number;
  facts: LayerFacts;
  /** A later build of its key has taken its name. */
  isReplaced: boolean;
}

export async function listLayerImages(engine: Engine): Promise<ListedImage[]> {
  const images = await engine.ask('list its images', (abortSignal) =>
    engine.docker.listImages({ filters: { label: [layerLabel] }, abortSignal }),
  );
  return images.flatMap(({ Id, Size, Created, Labels, RepoTags }) => {
    const facts = factsOf(Labels);
    const names = (RepoTags ?? []).filter((name) => !name.startsWith('<none>'));
    // An image that a user made from one of twin's inherits the label.
    if (!facts || names.some((name) => name !== imageName(facts.key))) return [];
    return { id: Id, bytes: Size, createdMs: Created * 1000, facts, isReplaced: names.length === 0 };
  });
}

export async function commitImage(engine: Engine, id: string, facts: LayerFacts): Promise<void> {
  // Podman wants a body, but takes labels only as Dockerfile text, in which hex needs no quoting.
  const changes = `LABEL ${layerLabel}=${Buffer.from(JSON.stringify(facts)).toString('hex')}`;
  const container = containerName(id);
  const query = { container, repo: repository, tag: keyOf(facts.key), changes, pause: false };
  await engine.ask(
    'save a layer',
    (abortSignal) =>
      engine.docker.getContainer(container).commit({ _query: query, _body: { Labels: {} }, abortSignal }),
    { ms: slowMs },
  );
}

function factsOf(labels: Record<string, string> | null | undefined): LayerFacts | null {
  try {
    return JSON.parse(Buffer.from(labels?.[layerLabel] ?? '', 'hex').toString());
  } catch {
    return null;
  }
}
