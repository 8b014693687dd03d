export { auditFix, auditLibrary } from './audit/audit.js';
export { isCodeFile } from './audit/edits.js';
export { type Override, overridesIn } from './audit/overrides.js';
export { compareReadings, compareRuns, failingTestsAbsent, findRegressions } from './comparison/compare.js';
export { namingRun } from './comparison/naming-run.js';
export { hidesPassingTests } from './comparison/wrapped-files.js';
export { createCondenser } from './output/condenser.js';
export { readCaptured, readRun } from './read-run.js';
export type { FileChange, Reading, Reason } from './reading.js';
