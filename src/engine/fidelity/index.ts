export { translateCommand } from './command.js';
export { capturedEnv, localesOf } from './env.js';
export { type GapInput, gapNotes } from './gaps.js';
