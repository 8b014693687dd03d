export { translateCommand } from './command.js';
export { capturedEnv, localesOf } from './env.js';
export { gapNotes } from './gaps.js';
