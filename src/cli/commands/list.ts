import { Command } from 'commander';
import { backendOption, printNotices } from '../machines.js';
import { print, printJson } from '../output.js';

export function listCommand(): Command {
  return new Command('list')
    .description('List the machines that are running.')
    .summary('list the running machines')
    .option('--json', 'print them as JSON')
    .addOption(backendOption())
    .action(async ({ json, backend }: { json?: boolean; backend?: string }) => {
      const { listMachines } = await import('../../machines/find.js');
      const { machines, unreachable } = await listMachines(backend);
      const rows = [
        ['MACHINE', 'RUN', 'STATE'],
        ...machines.map(({ id, runId, state }) => [id, runId, state]),
      ];
      if (json) printJson(machines);
      else if (machines.length > 0) print(rows.map(lineOf).join('\n'));
      else if (unreachable.length === 0) print('No twin machines running.');
      await printNotices(unreachable);
    });
}

function lineOf(cells: string[]): string {
  const padded = cells.map((cell) => cell.padEnd(10));
  return padded.join('').trimEnd();
}
