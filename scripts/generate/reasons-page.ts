import { type LabReasonCode, RULE_MESSAGES } from '../../src/verdict/reasons.js';
import { page, prose, table } from './markdown.js';

const LAB_REASONS: Record<LabReasonCode, string> = {
  'setup-failed': 'A toolchain, install or `--setup` step failed. Its output is in the report.',
  'before-failed': 'The `--before` command failed or did not return.',
  'machine-lost': 'The machine, or the connection to it, went away.',
  'disk-full': "The host's disk is full.",
  'patch-does-not-apply': 'git refused the patch.',
  'diff-does-not-apply': "The reporter's diff cannot be applied.",
  'other-project': 'The fix is a tree of another project.',
};

export function reasonsPage(): string {
  const messages = Object.entries(RULE_MESSAGES).map(([code, message]) => [code, prose(message('…'))]);
  const rows = (entries: string[][]): string[][] => entries.map(([code, text]) => [`\`${code}\``, `${text}`]);
  return page('Reasons', [
    'INCONCLUSIVE and TESTS CHANGED come with a `reason`. Its `code` is stable, and its `message` may be reworded.',
    '## A run could not be made',
    table(['Code', 'Meaning'], rows(Object.entries(LAB_REASONS))),
    '## The runs do not show a fix',
    table(['Code', 'Message'], rows(messages)),
  ]);
}
