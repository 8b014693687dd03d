import { Command, Option } from 'commander';
import { MAX_PASTED_CHARACTERS } from '../../capsule/format.js';
import type { Capsule } from '../../capsule/schema.js';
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
    .addOption(
      new Option('--compact', 'print it compressed, to paste into a comment').conflicts(['json', 'contents']),
    )
    .action(run);
}

async function run(
  source: string,
  other: string | undefined,
  { json, contents, compact }: { json?: boolean; contents?: boolean; compact?: boolean },
): Promise<void> {
  if ((contents || compact) && other !== undefined)
    throw usageError(`--${compact ? 'compact' : 'contents'} shows one capsule`, 'Leave out the second.');
  if (compact) return printCompact(await readCapsule(source));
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

async function printCompact(capsule: Capsule): Promise<void> {
  const text = (await import('../../capsule/compact.js')).compactForm(capsule);
  print(text);
  if (text.length > MAX_PASTED_CHARACTERS)
    process.stderr.write('Warning: this is still too long for a comment. Capture again with fewer files.\n');
}
