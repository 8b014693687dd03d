import { Option } from 'commander';
import { printable } from '../support/printable.js';

export const machineHelp = "the start of the machine's id";

export function backendOption(): Option {
  return new Option('--backend <name>', 'look on this backend only');
}

/** Prints what went wrong, which fails the command, and where machines that stopped alone left edits. */
export async function printNotices(failures: string[]): Promise<void> {
  const { editsNotice, takeUntoldStops } = await import('../machines/records.js');
  for (const line of [...takeUntoldStops().map(editsNotice), ...failures]) {
    process.stderr.write(`${printable(line)}\n`);
  }
  if (failures.length > 0) process.exitCode = 1;
}
