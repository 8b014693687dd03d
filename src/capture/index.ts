export { capture } from './capture.js';
export { checkDestination, serialiseCapsule, writeCapsule } from './destination.js';
export { type CaptureOptions, type CaptureResult, DEFAULT_CAPSULE_FILE } from './options.js';
