import type { LayerRecord } from '../backend.js';
import { containerName } from './containers.js';
import { type Engine, ifMissing, slowMs } from './engine.js';

/** Under `localhost/`, so that no engine looks for a missing one in a registry. */
export const layerRepository = 'localhost/twin-layer';
export const layerLabel = 'twin.layer';

/** What an image's label says of it. */
export interface LayerFacts {
  key: string;
  record: LayerRecord;
  /** The size of the image beneath. */
  belowBytes: number;
  /** One id for each supply in the image, those beneath included. */
  supplies: string[];
}

export interface Image {
  id: string;
  bytes: number;
  volumes: string[];
  /** Null for an image that is not twin's. */
  facts: LayerFacts | null;
}

export async function inspectImage(engine: Engine, name: string): Promise<Image | null> {
  const found = await engine
    .ask('inspect an image', () => engine.docker.getImage(name).inspect())
    .catch(ifMissing);
  if (!found) return null;
  const { Labels, Volumes } = found.Config ?? {};
  return { id: found.Id, bytes: found.Size, volumes: Object.keys(Volumes ?? {}), facts: factsOf(Labels) };
}

export async function commitImage(engine: Engine, id: string, tag: string, facts: LayerFacts): Promise<void> {
  // Podman wants a body, but takes labels only as Dockerfile text, in which hex needs no quoting.
  const changes = `LABEL ${layerLabel}=${Buffer.from(JSON.stringify(facts)).toString('hex')}`;
  const container = containerName(id);
  const query = { container, repo: layerRepository, tag, changes, pause: false };
  await engine.ask(
    'save a layer',
    (abortSignal) => engine.docker.getContainer(container).commit({ _query: query, _body: { Labels: {} }, abortSignal }),
    { ms: slowMs },
  );
}

export function factsOf(labels: Record<string, string> | null | undefined): LayerFacts | null {
  try {
    return JSON.parse(Buffer.from(labels?.[layerLabel] ?? '', 'hex').toString());
  } catch {
    return null;
  }
}
