import type { Command } from 'commander';
import { doctorCommand } from './doctor.js';
import { logsCommand } from './logs.js';

// Every start loads these files, so each one imports its heavy modules inside its action.
export const commands: (() => Command)[] = [
  // Keep one a line, in the order of the help.
  logsCommand,
  doctorCommand,
];
