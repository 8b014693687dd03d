import type { SuppliedLayer } from '../../backends/backend.js';
import { cachedFolder } from '../../support/cached-folder.js';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';

/** A part of the operating system for attempts. What cannot be had gives no layer, and a note. */
export interface SystemSupply {
  layers: SuppliedLayer[];
  env: Record<string, string>;
  notes: string[];
}

/** A folder under `/opt/twin`, built once for these inputs. */
export async function supplyFolder(
  name: string,
  inputs: unknown[],
  build: (folder: string) => Promise<void>,
): Promise<SuppliedLayer> {
  const key = keyOf(name, ...inputs);
  const { path } = await cachedFolder(`${name}-${key.slice(0, 12)}`, build);
  return { kind: 'supplied', key, hostPath: path, guestPath: `${guestPaths.supplies}/${name}` };
}
