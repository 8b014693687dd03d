import { Command } from 'commander';
import { CAPSULE_HELP, readCapsule } from '../capsule-argument.js';
import { print, printJson } from '../output.js';

export function inspectCommand(): Command {
  return new Command('inspect')
    .summary('show a capsule, or compare two')
    .description('Show a capsule, or each fact that differs between two.')
    .argument('<capsule>', CAPSULE_HELP)
    .argument('[other]', 'a second capsule to compare it with')
    .option('--json', 'print the capsule, or the differences, as JSON')
    .action(run);
}

async function run(source: string, other: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { compareCapsules } = await import('../../capsule/index.js');
  const capsule = await readCapsule(source);
  if (other === undefined) {
    const { formatCapsuleSummary } = await import('../../report/capsule-summary.js');
    return json ? printJson(capsule) : print(formatCapsuleSummary(capsule, { full: true }));
  }
  const differences = compareCapsules(capsule, await readCapsule(other));
  const { formatCapsuleDifferences } = await import('../../report/capsule-differences.js');
  return json ? printJson(differences) : print(formatCapsuleDifferences(differences, [source, other]));
}
