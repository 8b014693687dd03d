import { Command } from 'commander';
import { CAPSULE_HELP, readCapsule } from '../capsule-argument.js';
import { addRunOptions, printReport, type RunFlags, runOptionsOf, withProgress } from '../run-command.js';

interface ReplayFlags extends RunFlags {
  ref?: string;
  keep?: boolean;
}

export function replayCommand(): Command {
  const command = new Command('replay')
    .summary("rebuild a capsule's environment and rerun its command")
    .description(
      "Rebuild a capsule's environment in a sandbox and rerun its command. Exits 0 only for REPRODUCED.",
    )
    .argument('<capsule>', CAPSULE_HELP)
    .option('--ref <sha>', "another commit, taken as the whole tree: the capsule's diff is left out")
    .option('--keep', 'keep the machine, if the verdict is REPRODUCED');
  return addRunOptions(command).action(async (source: string, flags: ReplayFlags) => {
    const options = { ...runOptionsOf(flags), ref: flags.ref, keep: flags.keep };
    const capsule = await readCapsule(source);
    const { replayCapsule } = await import('../../engine/recorded.js');
    const report = await withProgress(flags, (controls) =>
      replayCapsule(capsule, { ...options, ...controls }),
    );
    printReport(report, flags);
  });
}
