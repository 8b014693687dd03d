import { isatty } from 'node:tty';
import { TwinError } from '../../support/errors.js';
import { underCallersFileLimit } from './file-limit.js';
import type { Exit, Launch } from './launch.js';
import { runOnPipes } from './pipes.js';

export async function runCommand(launch: Launch): Promise<Exit> {
  const hasTerminal = launch.attached && [0, 1, 2].every(isatty);
  const run = hasTerminal ? (await import('./terminal.js')).runOnTerminal : runOnPipes;
  const exit = await underCallersFileLimit(() => run(launch));
  if (exit.interrupted) throw new TwinError('interrupted', 'interrupted; nothing written', { exitCode: 130 });
  return exit;
}
