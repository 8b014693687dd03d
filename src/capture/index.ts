export { capture } from './capture.js';
export { serialiseCapsule, writeCapsule } from './destination.js';
