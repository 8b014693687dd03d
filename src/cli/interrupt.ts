export const INTERRUPTED_EXIT = 130;
const BROKEN_PIPE_EXIT = 141;
/** Under npx one Ctrl-C arrives twice: from the terminal, and again from npm. */
const ECHO_MS = 500;

const controller = new AbortController();
let listening = false;
let firstSignalAt: number | undefined;
let needsStdout = true;
let exitCode: number | undefined;

/**
 * Aborts on Ctrl-C, SIGTERM, a hang-up or a closed stdout. Once a command has asked for it, the first
 * signal no longer ends the process: the command stops its machines and rejects, and twin exits 130.
 */
export function interruptSignal(): AbortSignal {
  if (!listening) for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal);
  listening = true;
  return controller.signal;
}

/** For a command whose work is of use even when nobody reads its output any more. */
export function outliveStdout(): void {
  needsStdout = false;
}

export function onClosedStdout(): void {
  if (needsStdout) interrupt(BROKEN_PIPE_EXIT);
}

export function interruptExitCode(): number | undefined {
  return exitCode;
}

function onSignal(): void {
  if (firstSignalAt !== undefined) {
    if (performance.now() - firstSignalAt > ECHO_MS) process.exit(INTERRUPTED_EXIT);
    return;
  }
  firstSignalAt = performance.now();
  if (process.stderr.isTTY) process.stderr.write('\nStopping. Press Ctrl-C again to quit at once.\n');
  interrupt(INTERRUPTED_EXIT);
}

export function interrupt(code: number): void {
  exitCode = code;
  controller.abort();
}
