import { Command } from 'commander';
import { replayArguments } from '../../operations/arguments.js';
import { replayOperation } from '../../operations/operations.js';
import { CAPSULE_HELP } from '../capsule-argument.js';
import {
  addArguments,
  commandLine,
  type OutputFlags,
  perform,
  printReport,
  valuesOf,
} from '../run-command.js';

export function replayCommand(): Command {
  const command = new Command('replay')
    .summary("rebuild a capsule's environment and rerun its command")
    .description(
      "Rebuild a capsule's environment in a sandbox and rerun its command. Exits 0 only for REPRODUCED.",
    )
    .argument('<capsule>', CAPSULE_HELP);
  return addArguments(command, replayArguments).action(async (capsule: string, flags: OutputFlags) => {
    const operation = await replayOperation({ ...valuesOf(replayArguments, flags), capsule }, commandLine());
    printReport(await perform(operation, flags), flags);
  });
}
