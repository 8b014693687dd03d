import { Command } from 'commander';
import { fixOf, requireOneFix } from '../../engine/fix-choice.js';
import { once } from '../arguments.js';
import { CAPSULE_HELP, readCapsuleAndLink } from '../capsule-argument.js';
import { readPatchFile } from '../patch-file.js';
import { addRunOptions, printReport, type RunFlags, runOptionsOf, withProgress } from '../run-command.js';

interface VerifyFlags extends RunFlags {
  patch?: string;
  ref?: string;
  worktree?: string;
  package?: string;
  base?: string;
  also?: string;
  related?: boolean;
  testAtFault?: boolean;
  comment?: string;
}

export function verifyCommand(): Command {
  const command = new Command('verify')
    .summary("get a verdict on a fix, in the reporter's environment")
    .description(
      "Run a capsule's command without and with a fix, in the reporter's environment. " +
        'Takes exactly one of --patch, --ref, --worktree and --package. Exits 0 only for FIXED.',
    )
    .argument('<capsule>', CAPSULE_HELP)
    .option('--patch <file>', "a unified diff, on top of the capsule's commit and diff; - reads stdin", once)
    .option('--ref <sha>', 'a commit, as the whole tree; --repo may name a fork', once)
    .option('--worktree <dir>', 'a clone as it stands, uncommitted and new files included', once)
    .option('--package <name=path>', "a fixed dependency's folder or tarball", once)
    .option('--base <ref>', 'run the baseline at this commit, and put a patch on top of it')
    .option(
      '--also <command>',
      'a wider command to run in place of the related tests, to catch what the fix breaks',
    )
    .option('--no-related', 'leave out the tests that can reach the changed files')
    .option('--test-at-fault', 'say that the test was wrong, not the code')
    .option('--comment <file>', 'also write the verdict as Markdown, for a pull request', once);
  return addRunOptions(command).action(verify);
}

async function verify(source: string, flags: VerifyFlags): Promise<void> {
  const { patch, ref, worktree, base, also, related, testAtFault, comment } = flags;
  requireOneFix({ '--patch': patch, '--ref': ref, '--worktree': worktree, '--package': flags.package });
  const options = { ...runOptionsOf(flags), base, also, related, testAtFault };
  const fix = fixOf({ ...flags, patch: patch === undefined ? undefined : await readPatchFile(patch) });
  const { prepareCommentFile, writeCommentFile } = await import('../comment-file.js');
  if (comment !== undefined) await prepareCommentFile(comment);
  const { capsule, name, link } = await readCapsuleAndLink(source);
  const { verifyFix } = await import('../../engine/recorded.js');
  const report = await withProgress(flags, (controls) =>
    verifyFix(capsule, { ...options, fix, ...controls }),
  );
  printReport(report, flags);
  if (comment !== undefined) await writeCommentFile(comment, { name, link, capsule, report }, options.env);
}
