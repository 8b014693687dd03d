import { Command } from 'commander';
import { usageError } from '../../support/errors.js';
import { backendOption, machineHelp } from '../machines.js';

export function shellCommand(): Command {
  return new Command('shell')
    .description('Open a terminal on a kept machine. Ctrl-] detaches, and the next `twin shell` re-attaches.')
    .summary('open a terminal on a kept machine')
    .argument('[machine]', machineHelp)
    .addOption(backendOption())
    .action(async (prefix: string | undefined, { backend }: { backend?: string }) => {
      if (!process.stdin.isTTY || !process.stdout.isTTY) {
        throw usageError('twin shell needs an interactive terminal; use --web for a browser terminal');
      }
      const { openMachine } = await import('../../engine/machines/open.js');
      const { showTerminal } = await import('../terminal.js');
      process.exitCode = await showTerminal(await openMachine(prefix, backend));
    });
}
