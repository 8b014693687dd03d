import { Command } from 'commander';
import { printable } from '../../support/printable.js';
import { backendOption, machineHelp, printNotices } from '../machines.js';
import { print } from '../output.js';

export function stopCommand(): Command {
  return new Command('stop')
    .description(
      'Stop one machine, or all that twin started. Edits are saved as a patch. If some cannot be, the machine runs on, unless it is billed.',
    )
    .summary('stop machines and save their edits')
    .argument('[machine]', machineHelp)
    .option('--force', 'stop it even if some edits cannot be saved')
    .addOption(backendOption())
    .action(async (prefix: string | undefined, options: { backend?: string; force?: boolean }) => {
      const { sparedNotice, stopMachines } = await import('../../machines/stop.js');
      const { editsNotice } = await import('../../machines/records.js');
      const { stopped, spared, failures } = await stopMachines(prefix, options);
      failures.push(...spared.map((machine) => sparedNotice(machine, `\`twin stop --force ${machine.id}\``)));
      if (stopped.length > 0) {
        const lines = [...stopped.map(({ id }) => `  ${id}`), ...stopped.map(editsNotice).filter(Boolean)];
        print(printable([`Stopped ${stopped.length} machines`, ...lines].join('\n')));
      } else if (failures.length === 0) print('No twin machines running.');
      await printNotices(failures);
    });
}
