import { Command } from 'commander';
import { bisectArguments } from '../../operations/arguments.js';
import { bisectOperation } from '../../operations/operations.js';
import { CAPSULE_HELP } from '../capsule-argument.js';
import { paintFor, print, printJson } from '../output.js';
import { addArguments, commandLine, type OutputFlags, perform, valuesOf } from '../run-command.js';

export function bisectCommand(): Command {
  const command = new Command('bisect')
    .summary('name the difference, test or commit that causes a failure')
    .description(
      'Find the smallest set of differences that turns a passing environment into the failing one. Exits 0 only when it is found.',
    )
    .argument('<capsule>', `the failing capsule: ${CAPSULE_HELP}`);
  return addArguments(command, bisectArguments).action(async (capsule: string, flags: OutputFlags) => {
    const operation = await bisectOperation({ ...valuesOf(bisectArguments, flags), capsule }, commandLine());
    const report = await perform(operation, flags);
    const { renderBisect } = await import('../../report/bisect-report.js');
    process.exitCode = report.verdict === 'found' ? 0 : 1;
    if (flags.json) printJson(report);
    else print(renderBisect(report, paintFor(process.stdout)));
  });
}
