import { Command } from 'commander';
import { printable } from '../../support/printable.js';
import { backendOption, machineHelp, printNotices } from '../machines.js';
import { print } from '../output.js';

export function stopCommand(): Command {
  return new Command('stop')
    .description('Stop one machine, or all that twin started. Edits are saved as a patch.')
    .summary('stop machines and save their edits')
    .argument('[machine]', machineHelp)
    .addOption(backendOption())
    .action(async (prefix: string | undefined, { backend }: { backend?: string }) => {
      const { stopMachines } = await import('../../machines/stop.js');
      const { editsNotice } = await import('../../machines/records.js');
      const { stopped, failures } = await stopMachines(prefix, backend);
      if (stopped.length > 0) {
        const lines = [...stopped.map(({ id }) => `  ${id}`), ...stopped.map(editsNotice).filter(Boolean)];
        print(printable([`Stopped ${stopped.length} machines`, ...lines].join('\n')));
      } else if (failures.length === 0) print('No twin machines running.');
      await printNotices(failures);
    });
}
