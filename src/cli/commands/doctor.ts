import { Command } from 'commander';
import { interruptSignal } from '../interrupt.js';
import { paintFor, print, printJson } from '../output.js';

export function doctorCommand(): Command {
  return new Command('doctor')
    .summary('check each backend and language, and say how to mend it')
    .description(
      'Start a real machine on each backend that is set up, and say how to mend those that fail. Then say where each language would come from. ' +
        'A paid backend is never contacted. Exits 0 when the default backend works.',
    )
    .option('--backend <name>', 'check this backend only, and no language')
    .option('--json', 'print the checks as JSON')
    .action(async (flags: { backend?: string; json?: boolean }) => {
      const { canRunMachines, checkBackends, checkLanguages } = await import('../../engine/doctor.js');
      const { renderBackendChecks } = await import('../../report/backend-checks.js');
      const signal = interruptSignal();
      const checks = await checkBackends(flags.backend, signal);
      const working = checks.find(({ isDefault, state }) => isDefault && state === 'ready');
      if (working && !flags.backend) checks.push(...(await checkLanguages(working.name, signal)));
      if (flags.json) printJson(checks);
      else print(renderBackendChecks(checks, paintFor(process.stdout)));
      process.exitCode = checks.some((check) => check.isDefault && canRunMachines(check)) ? 0 : 1;
    });
}
