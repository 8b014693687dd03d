import type { Capsule } from '../capsule/schema.js';
import type { CaptureResult } from '../capture/options.js';
import type {
  BisectOptions,
  ChangeOptions,
  ReconstructOptions,
  ReplayOptions,
  VerifyOptions,
} from '../runs/options.js';
import type { Report } from '../runs/report.js';
import { type RunControls, startRun } from '../runs/start.js';
import type { BisectReport } from './bisect/report.js';
import { replay } from './replay.js';
import { verify } from './verify.js';

/** Rebuilds a capsule's environment and reruns its command, as a run that `twin logs` knows. */
export async function replayCapsule(
  capsule: Capsule,
  options: ReplayOptions & RunControls = {},
): Promise<Report> {
  const { signal, onProgress, ...rest } = options;
  return startRun('replay', (context) => replay(capsule, rest, context), { signal, onProgress }).finished;
}

/** Finds the differences that cause a capsule's failure, as a run that `twin logs` knows. */
export async function bisectEnvironment(
  capsule: Capsule,
  options: BisectOptions & RunControls = {},
): Promise<BisectReport> {
  const { signal, onProgress, ...rest } = options;
  const { bisect } = await import('./bisect/bisect.js');
  return startRun('bisect', (context) => bisect(capsule, rest, context), { signal, onProgress }).finished;
}

/** Makes a capsule by running a command on a machine, as a run that `twin logs` knows. */
export async function captureInSandbox(options: ReconstructOptions & RunControls): Promise<CaptureResult> {
  const { signal, onProgress, ...rest } = options;
  const { reconstruct } = await import('./reconstruct/reconstruct.js');
  return startRun('reconstruct', (context) => reconstruct(rest, context), { signal, onProgress }).finished;
}

/** Runs a capsule's command without and with a fix, as a run that `twin logs` knows. */
export async function verifyFix(capsule: Capsule, options: VerifyOptions & RunControls): Promise<Report> {
  const { signal, onProgress, ...rest } = options;
  return startRun('verify', (context) => verify(capsule, rest, context), { signal, onProgress }).finished;
}

/** Judges a change by the project's own tests, with no capsule, as a run that `twin logs` knows. */
export async function verifyChange(options: ChangeOptions & RunControls): Promise<Report> {
  const { signal, onProgress, ...rest } = options;
  const engine = await import('./verify-change.js');
  return startRun('verify', (context) => engine.verifyChange(rest, context), { signal, onProgress }).finished;
}
