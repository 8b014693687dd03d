export { type Capsule, capsuleSchema } from './capsule/schema.js';
export { openCapsule } from './engine/open-capsule.js';
export type { Fix, ReplayOptions, VerifyOptions } from './engine/options.js';
export type { Progress } from './engine/progress.js';
export { type Report, reportSchema } from './engine/report.js';
export { replayCapsule, verifyFix } from './engine/runs/recorded.js';
export type { RunControls } from './engine/runs/start.js';
export { compareRuns } from './failure/index.js';
export { TwinError } from './support/errors.js';
