import { bisectEnvironment } from './bisect-environment.js';
import { captureEnvironment } from './capture-environment.js';
import { getRun } from './get-run.js';
import { inspectCapsule } from './inspect-capsule.js';
import { listMachines } from './list-machines.js';
import { openShell } from './open-shell.js';
import { replayCapsule } from './replay-capsule.js';
import { runCommand } from './run-command.js';
import type { Tool } from './shared/tool.js';
import { stopMachines } from './stop-machines.js';
import { verifyFix } from './verify-fix.js';
import { writeFile } from './write-file.js';

export const tools: Tool[] = [
  // One a line, in the order that clients list them.
  captureEnvironment,
  inspectCapsule,
  replayCapsule,
  verifyFix,
  bisectEnvironment,
  runCommand,
  writeFile,
  openShell,
  listMachines,
  stopMachines,
  getRun,
];
