import { Command } from 'commander';
import { verifyArguments } from '../../operations/arguments.js';
import { verifyOperation } from '../../operations/operations.js';
import { usageError } from '../../support/errors.js';
import { once } from '../arguments.js';
import { CAPSULE_HELP } from '../capsule-argument.js';
import { readPatchFile } from '../patch-file.js';
import {
  addArguments,
  commandLine,
  type OutputFlags,
  perform,
  printReport,
  valuesOf,
} from '../run-command.js';

interface VerifyFlags extends OutputFlags {
  patch?: string;
  comment?: string;
}

export function verifyCommand(): Command {
  const command = new Command('verify')
    .summary('get a verdict on a change, or on a fix for a capsule')
    .description(
      "Run tests without and with a fix, in a sandbox. With no capsule, the fix is this clone as it stands and the command is the project's own tests. " +
        'With one, give exactly one of --patch, --ref, --worktree and --package. Exits 0 only for FIXED.',
    )
    .usage('[capsule] [options] [-- <command>]')
    .argument('[capsule]', CAPSULE_HELP)
    .argument('[command...]', 'with no capsule: the tests to run, after --')
    .option('--patch <file>', 'the fix is this unified diff; - reads stdin', once);
  return addArguments(command, verifyArguments)
    .option('--comment <file>', 'also write the verdict as Markdown, for a pull request', once)
    .action((_capsule, _command, flags: VerifyFlags, { args }: Command) => verify(args, flags));
}

async function verify(operands: string[], flags: VerifyFlags): Promise<void> {
  // commander does not say which operands came after `--`.
  const command = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
  const [capsule, extra] = operands.slice(0, operands.length - command.length);
  if (extra !== undefined)
    throw usageError(
      'verify takes one capsule at most',
      'Put a command after --, as in: twin verify -- npm test',
    );
  const { prepareCommentFile, writeCommentFile } = await import('../comment-file.js');
  if (flags.comment !== undefined) await prepareCommentFile(flags.comment);
  const patch = flags.patch === undefined ? undefined : await readPatchFile(flags.patch);
  const operation = await verifyOperation(
    { ...valuesOf(verifyArguments, flags), capsule, command, patch },
    commandLine(),
  );
  const report = await perform(operation, flags);
  printReport(report, flags);
  const [about = { name: 'the change' }] = operation.found;
  if (flags.comment !== undefined)
    await writeCommentFile(flags.comment, { ...about, report }, operation.options.env);
}
