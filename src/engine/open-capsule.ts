import { type LoadOptions, loadCapsule } from '../capsule/load.js';
import type { Capsule } from '../capsule/schema.js';

/** How every front end turns a `<capsule>` argument into a capsule. */
export function openCapsule(source: string, options: LoadOptions): Promise<Capsule> {
  return loadCapsule(source, options);
}
