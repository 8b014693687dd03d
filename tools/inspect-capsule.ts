import { z } from 'zod';
import { compareCapsules, type Difference } from '../src/factors/compare.js';
import { differenceCategories } from '../src/factors/factor.js';
import type { FoundCapsule } from '../src/github/found-capsule.js';
import { formatCapsuleDifferences } from '../src/report/capsule-differences.js';
import { capsuleFacts, capsuleFactsSchema } from './shared/capsule-facts.js';
import { CAPSULE_HELP, capsuleArgument, capsuleOf, cwdArgument } from './shared/operation.js';
import { jsonBytes, type ToolResult, toolResult } from './shared/result.js';
import { defineTool } from './shared/tool.js';

const DIFFERENCES_BYTES = 5500;

const differenceSchema = z.object({
  category: z.enum(differenceCategories),
  key: z.string(),
  a: z.string().nullable().describe('In capsule.'),
  b: z.string().nullable().describe('In other.'),
});

export const inspectCapsule = defineTool({
  name: 'inspect_capsule',
  title: 'Read a capsule',
  description:
    'Use this first on a bug report with a capsule: it shows the failing command, the key lines of its failure, and the system, ' +
    'toolchain, commit and variables it ran with. With other, it lists each fact that differs between two capsules, ' +
    'such as a failing and a passing one. It runs nothing and needs no sandbox.',
  input: {
    capsule: capsuleArgument.describe(CAPSULE_HELP),
    other: capsuleArgument.optional().describe('A second capsule to compare it with.'),
    cwd: cwdArgument,
  },
  output: {
    ...capsuleFactsSchema.partial().shape,
    differences: z.array(differenceSchema).optional(),
    differenceCount: z.number().optional().describe('Counts the differences that did not fit, too.'),
    notes: z.array(z.string()).optional().describe("Which of an issue's capsules was taken, and the others."),
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  async handle({ capsule, other, cwd }, context) {
    const first = await capsuleOf(capsule, cwd, context);
    return other === undefined ? summarise(first) : compare(first, await capsuleOf(other, cwd, context));
  },
});

function summarise({ capsule, notes }: FoundCapsule): ToolResult {
  const failed = capsule.command.outcome === 'fail';
  return toolResult(
    { ...capsuleFacts(capsule), notes },
    {
      headline: `This capsule records a ${failed ? 'failing' : 'passing'} run.`,
      details: (data) => [...data.notes, data.summary].join('\n'),
      next: failed
        ? 'Call replay_capsule to reproduce the failure.'
        : 'Pass it as other, or as good to bisect_environment, beside a failing capsule.',
    },
  );
}

function compare(a: FoundCapsule, b: FoundCapsule): ToolResult {
  const differences = compareCapsules(a.capsule, b.capsule);
  const shown = mostTelling(differences);
  const leftOut =
    shown.length < differences.length
      ? ' The first of each category are shown; `twin inspect` lists all.'
      : '';
  return toolResult(
    { differences: shown, differenceCount: differences.length, notes: [...a.notes, ...b.notes] },
    {
      headline: `Facts that differ between capsule (a) and other (b): ${differences.length}.${leftOut}`,
      details: (data) => [...data.notes, formatCapsuleDifferences(data.differences)].join('\n'),
      next:
        differences.length > 0
          ? 'If one fails and one passes, call bisect_environment with both to find the difference that matters.'
          : 'Call replay_capsule: the cause is nothing that a capsule records, or the command is flaky.',
    },
  );
}

/** Hundreds of packages or variable names must not crowd out the one time zone or runtime. */
function mostTelling(differences: Difference[]): Difference[] {
  const isNameOnly = ({ a, b }: Difference): number => Number(a === '(set)' || b === '(set)');
  const groups = differenceCategories.map((category) =>
    differences.filter((found) => found.category === category).sort((x, y) => isNameOnly(x) - isNameOnly(y)),
  );
  for (let each = 100; ; each -= 1) {
    const shown = groups.flatMap((group) => group.slice(0, each));
    if (each <= 2 || jsonBytes(shown) <= DIFFERENCES_BYTES) return shown;
  }
}
