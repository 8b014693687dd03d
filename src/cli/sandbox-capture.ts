import { resolve } from 'node:path';
import { checkDestination } from '../capture/destination.js';
import type { CaptureResult } from '../capture/options.js';
import { captureInSandbox } from '../engine/recorded.js';
import { runArguments } from '../operations/arguments.js';
import { runOptionsOf } from '../operations/operations.js';
import { readPatchFile } from './patch-file.js';
import { type OutputFlags, valuesOf, withProgress } from './run-command.js';

export interface SandboxFlags extends OutputFlags {
  ref?: string;
  runtime?: string[];
  patch?: string;
  directory?: string;
}

/** `twin capture --sandbox`, apart so that a plain capture does not load the engine. */
export async function captureOnMachine(
  argv: string[],
  out: string,
  flags: SandboxFlags,
): Promise<CaptureResult> {
  const { ref, runtime: runtimes, directory } = flags;
  await checkDestination(resolve(out), 'sandbox');
  const patch = flags.patch === undefined ? undefined : await readPatchFile(flags.patch);
  const options = {
    ...runOptionsOf(valuesOf(runArguments, flags), process.cwd()),
    argv,
    ref,
    runtimes,
    directory,
    patch,
  };
  return withProgress(flags, (controls) => captureInSandbox({ ...options, ...controls }));
}
