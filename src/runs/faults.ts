import { AsyncLocalStorage } from 'node:async_hooks';
import { messageOf, TwinError } from '../support/errors.js';

const stoppers = new AsyncLocalStorage<AbortController>();

/** As the reason for stopping a run, it makes the run failed and not cancelled. */
export class RunFault extends TwinError {
  constructor(cause: unknown) {
    super('run-fault', `twin failed unexpectedly: ${messageOf(cause)}`, {
      hint: "Start the run again. The server's stderr has the details.",
      cause,
    });
  }
}

/** Makes `stopper` answer for all that `work` starts: its timers, streams and processes. */
export function asOneRun<T>(stopper: AbortController, work: () => T): T {
  return stoppers.run(stopper, work);
}

/** For an exception that nothing caught. Its run can no longer be trusted, and the others can. */
export function failRunThatThrew(error: unknown): void {
  stoppers.getStore()?.abort(new RunFault(error));
}
