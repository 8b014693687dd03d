import { resolve } from 'node:path';
import { checkDestination } from '../capture/destination.js';
import type { CaptureResult } from '../capture/options.js';
import { captureInSandbox } from '../engine/recorded.js';
import { readPatchFile } from './patch-file.js';
import { type RunFlags, runOptionsOf, withProgress } from './run-command.js';

export interface SandboxFlags extends RunFlags {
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
  const options = { ...runOptionsOf(flags), argv, ref, runtimes, directory, patch };
  return withProgress(flags, (controls) => captureInSandbox({ ...options, ...controls }));
}
