export { type Capsule, capsuleSchema } from './capsule/schema.js';
export { type BisectReport, bisectReportSchema } from './engine/bisect/report.js';
export {
  bisectEnvironment,
  captureInSandbox,
  replayCapsule,
  verifyChange,
  verifyFix,
} from './engine/recorded.js';
export { compareRuns } from './failure/index.js';
export { openCapsule } from './github/open-capsule.js';
export type {
  BisectOptions,
  ChangeOptions,
  Fix,
  ReconstructOptions,
  ReplayOptions,
  VerifyOptions,
} from './runs/options.js';
export type { Progress } from './runs/progress.js';
export { type Report, reportSchema } from './runs/report.js';
export type { RunControls } from './runs/start.js';
export { TwinError } from './support/errors.js';
