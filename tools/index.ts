import { bisectEnvironment } from './bisect-environment.js';
import { captureEnvironment } from './capture-environment.js';
import { getRun } from './get-run.js';
import { inspectCapsule } from './inspect-capsule.js';
import { replayCapsule } from './replay-capsule.js';
import type { Tool } from './shared/tool.js';
import { verifyFix } from './verify-fix.js';

export const tools: Tool[] = [
  // One a line, in the order that clients list them.
  captureEnvironment,
  inspectCapsule,
  replayCapsule,
  verifyFix,
  bisectEnvironment,
  getRun,
];
