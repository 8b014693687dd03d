export { type Capsule, capsuleSchema } from './capsule/schema.js';
export { type BisectReport, bisectReportSchema } from './engine/bisect/report.js';
export type {
  BisectOptions,
  Fix,
  ReconstructOptions,
  ReplayOptions,
  VerifyOptions,
} from './engine/options.js';
export type { Progress } from './engine/progress.js';
export { type Report, reportSchema } from './engine/report.js';
export { bisectEnvironment, captureInSandbox, replayCapsule, verifyFix } from './engine/runs/recorded.js';
export type { RunControls } from './engine/runs/start.js';
export { compareRuns } from './failure/index.js';
export { openCapsule } from './github/open-capsule.js';
export { TwinError } from './support/errors.js';
