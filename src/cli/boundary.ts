import { CommanderError } from 'commander';
import { explain, hasErrorCode, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import { interruptExitCode, onClosedStdout } from './interrupt.js';

/** The one place where an error becomes a message and an exit code. Commands only throw. */
export async function withErrorBoundary(main: () => Promise<unknown>): Promise<void> {
  process.stdout.on('error', (error) => {
    if (hasErrorCode(error, 'EPIPE')) onClosedStdout();
    else process.exit(report(error));
  });
  // Losing the progress lines is no reason to lose the run.
  process.stderr.on('error', () => {});
  process.on('uncaughtException', (error) => process.exit(report(error)));
  try {
    await main();
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const interrupted = interruptExitCode();
  if (interrupted !== undefined) return interrupted;
  process.stderr.write(`twin: ${printable(describe(error))}\n`);
  return error instanceof TwinError ? error.exitCode : 1;
}

function describe(error: unknown): string {
  if (process.env.TWIN_DEBUG && error instanceof Error) return `${explain(error)}\n${error.stack}`;
  if (error instanceof TwinError) return explain(error);
  const isSystemError = error instanceof Error && 'syscall' in error;
  const next = isSystemError
    ? 'Check the permissions and free space there, or set TWIN_HOME to a folder that you can write.'
    : 'This looks like a bug in twin. Run it again with TWIN_DEBUG=1 and report what it prints.';
  return `${explain(error)}\n${next}`;
}
