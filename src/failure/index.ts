export { auditFix, auditLibrary } from './audit/audit.js';
export { isCodeFile } from './audit/edits.js';
export { type Override, overridesIn } from './audit/overrides.js';
export { createCondenser } from './output/condenser.js';
export { readCaptured, readRun } from './read-run.js';
export type { FileChange, Reading, Reason } from './reading.js';
export { compareReadings, compareRuns, failingTestsAbsent, findRegressions } from './verdict/compare.js';
export { namingRun } from './verdict/naming-run.js';
export { hidesPassingTests } from './verdict/wrapped-files.js';
