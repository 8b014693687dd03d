export { MAX_CAPSULE_BYTES } from './format.js';
export { loadCapsule } from './load.js';
export { parseCapsule } from './parse.js';
