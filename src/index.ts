export { type Capsule, capsuleSchema } from './capsule/schema.js';
export type { Fix, ReplayOptions, VerifyOptions } from './engine/options.js';
export { type Report, reportSchema } from './engine/report.js';
export { compareRuns } from './failure/index.js';
export { TwinError } from './support/errors.js';
