import { randomBytes } from 'node:crypto';
import type { HostCapture } from '../capture/host-capture.js';
import { explainFailure } from '../engine/why/why.js';
import { interruptSignal } from './interrupt.js';
import { createProgressView } from './progress.js';

/** `twin capture --why`, apart so that a plain capture does not load the engine. */
export async function withCause(captured: HostCapture): Promise<HostCapture> {
  const view = createProgressView();
  const runId = randomBytes(4).toString('hex');
  return explainFailure(captured, { runId, signal: interruptSignal(), emit: view.show }).finally(view.stop);
}
