import { isatty } from 'node:tty';
import { TwinError } from '../../support/errors.js';
import type { Exit, Launch } from './launch.js';
import { runOnPipes } from './pipes.js';

export async function runCommand(launch: Launch): Promise<Exit & { terminal: boolean }> {
  const terminal = launch.attached && [0, 1, 2].every(isatty);
  const exit = await (terminal ? (await import('./terminal.js')).runOnTerminal(launch) : runOnPipes(launch));
  if (exit.interrupted) throw new TwinError('interrupted', 'interrupted; nothing written', { exitCode: 130 });
  return { ...exit, terminal };
}
