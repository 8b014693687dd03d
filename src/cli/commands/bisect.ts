import { Command } from 'commander';
import { CAPSULE_HELP, readCapsule } from '../capsule-argument.js';
import { paintFor, print, printJson } from '../output.js';
import { addRunOptions, type RunFlags, runOptionsOf, withProgress } from '../run-command.js';

interface BisectFlags extends RunFlags {
  good?: string;
  ref?: string;
}

export function bisectCommand(): Command {
  const command = new Command('bisect')
    .summary('name the differences that cause a failure')
    .description(
      'Find the smallest set of differences that turns a passing environment into the failing one. Exits 0 only when it is found.',
    )
    .argument('<capsule>', `the failing capsule: ${CAPSULE_HELP}`)
    .option(
      '--good <capsule>',
      "a passing capsule (default: the project's own defaults are the passing side)",
    )
    .option('--ref <sha>', 'another commit for the failing side, taken as the whole tree');
  return addRunOptions(command, 'runs of the command in each trial (default: 1)').action(
    async (source: string, flags: BisectFlags) => {
      const options = { ...runOptionsOf(flags), ref: flags.ref, capsuleName: source };
      const capsule = await readCapsule(source);
      const good = flags.good === undefined ? undefined : await readCapsule(flags.good, 'pass');
      const { bisectEnvironment } = await import('../../engine/recorded.js');
      const { renderBisect } = await import('../../report/bisect-report.js');
      const report = await withProgress(flags, (controls) =>
        bisectEnvironment(capsule, { ...options, good, ...controls }),
      );
      process.exitCode = report.verdict === 'found' ? 0 : 1;
      if (flags.json) printJson(report);
      else print(renderBisect(report, paintFor(process.stdout)));
    },
  );
}
