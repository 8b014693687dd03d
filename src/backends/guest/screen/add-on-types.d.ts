// The add-ons' types import the browser's xterm.js, which would bring the DOM's globals into all of twin.
// tsconfig.json points them here instead.
export type { IBufferRange, IMarker, ITerminalAddon, Terminal } from '@xterm/headless';
