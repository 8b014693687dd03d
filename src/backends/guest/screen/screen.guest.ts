// Loaded by the agent with the first terminal, so that a machine's start does not pay for an emulator.
export { Painter } from './painter.js';
export { Screen } from './screen.js';
