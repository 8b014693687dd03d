import { Command } from 'commander';
import { print, printJson } from '../output.js';

export function inspectCommand(): Command {
  return new Command('inspect')
    .description('Show a capsule, or each fact that differs between two.')
    .argument('<capsule>', 'a file or an https:// link')
    .argument('[other]', 'a second capsule to compare it with')
    .option('--json', 'print the capsule, or the differences, as JSON')
    .action(run);
}

async function run(source: string, other: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { compareCapsules, loadCapsule } = await import('../../capsule/index.js');
  const options = { cwd: process.cwd(), typedByUser: true };
  const capsule = await loadCapsule(source, options);
  if (other === undefined) {
    const { formatCapsuleSummary } = await import('../../report/capsule-summary.js');
    return json ? printJson(capsule) : print(formatCapsuleSummary(capsule, { full: true }));
  }
  const differences = compareCapsules(capsule, await loadCapsule(other, options));
  const { formatCapsuleDifferences } = await import('../../report/capsule-differences.js');
  return json ? printJson(differences) : print(formatCapsuleDifferences(differences, [source, other]));
}
