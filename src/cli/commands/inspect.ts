import { Command, Option } from 'commander';
import { usageError } from '../../support/errors.js';
import { CAPSULE_HELP, readCapsule } from '../capsule-argument.js';
import { print, printJson } from '../output.js';

export function inspectCommand(): Command {
  return new Command('inspect')
    .summary('show a capsule, or compare two')
    .description('Show a capsule, or each fact that differs between two.')
    .argument('<capsule>', CAPSULE_HELP)
    .argument('[other]', 'a second capsule to compare it with')
    .option('--json', 'print the capsule, or the differences, as JSON')
    .addOption(
      new Option('--contents', 'also print its output, diff, files and packages as text').conflicts('json'),
    )
    .action(run);
}

async function run(
  source: string,
  other: string | undefined,
  { json, contents }: { json?: boolean; contents?: boolean },
): Promise<void> {
  if (contents && other !== undefined)
    throw usageError('--contents shows one capsule', 'Leave out the second.');
  const { compareCapsules } = await import('../../factors/compare.js');
  const capsule = await readCapsule(source);
  if (other === undefined) {
    const { formatCapsuleSummary } = await import('../../report/capsule-summary.js');
    if (json) return printJson(capsule);
    const { formatCapsuleContents } = await import('../../report/capsule-contents.js');
    const summary = formatCapsuleSummary(capsule, { full: true });
    return print(contents ? `${summary}\n\n${formatCapsuleContents(capsule)}` : summary);
  }
  const differences = compareCapsules(capsule, await readCapsule(other));
  const { formatCapsuleDifferences } = await import('../../report/capsule-differences.js');
  return json ? printJson(differences) : print(formatCapsuleDifferences(differences, [source, other]));
}
