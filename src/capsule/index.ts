export {
  compareCapsules,
  type Difference,
  type DifferenceCategory,
  differenceCategories,
} from './compare.js';
export { MAX_CAPSULE_BYTES } from './format.js';
export { type LoadOptions, loadCapsule } from './load.js';
export { parseCapsule } from './parse.js';
export { type Capsule, capsuleSchema } from './schema.js';
export { canonicalZone, timeZoneOf } from './time-zone.js';
