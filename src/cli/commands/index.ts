import type { Command } from 'commander';
import { bisectCommand } from './bisect.js';
import { cacheCommand } from './cache.js';
import { captureCommand } from './capture.js';
import { doctorCommand } from './doctor.js';
import { execCommand } from './exec.js';
import { hookCommand } from './hook.js';
import { inspectCommand } from './inspect.js';
import { listCommand } from './list.js';
import { logsCommand } from './logs.js';
import { mcpCommand } from './mcp.js';
import { replayCommand } from './replay.js';
import { shellCommand } from './shell.js';
import { stopCommand } from './stop.js';
import { verifyCommand } from './verify.js';

// Every start loads these files, so each one imports its heavy modules inside its action.
export const commands: (() => Command)[] = [
  // Keep one a line, in the order of the help.
  captureCommand,
  inspectCommand,
  replayCommand,
  verifyCommand,
  bisectCommand,
  shellCommand,
  execCommand,
  listCommand,
  stopCommand,
  logsCommand,
  cacheCommand,
  doctorCommand,
  mcpCommand,
  hookCommand,
];
