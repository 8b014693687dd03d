export { type Failure, type Hollow, isFromRunner, NAME_SEPARATOR, type Reading } from '../output/reading.js';
export { findBreakage, type NewFailure } from './comparison/breakage.js';
export { compareReadings, compareRuns, failingTestsAbsent, labelOf } from './comparison/compare.js';
export {
  becameOf,
  failsAgain,
  isAmongFailing,
  isMissingName,
  onlyFailsAfterTests,
  ranAnyTest,
} from './comparison/cure.js';
export { focusOn, idOf, isChosen } from './comparison/focus.js';
export { areSimilar, titleFits, titleOf, totalCounts } from './comparison/names.js';
export { namingRun } from './comparison/naming-run.js';
export { speaksOfTime } from './comparison/speaks-of-time.js';
export { hidesPassingTests } from './comparison/wrapped-files.js';
export { isSameFailure, sameSubject } from './identity/match.js';
export { samePath } from './identity/paths.js';
export { differsInValues, withMarksOf, withVaryingValues } from './identity/varying.js';
export { createCondenser } from './output/condenser.js';
export { readCaptured, readRun } from './read-run.js';
