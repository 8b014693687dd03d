import { z } from 'zod';
import type { RunOptions, VerifyOptions } from '../../src/runs/options.js';

/** How a fix is judged, whatever form it comes in. */
export const judgingArguments = {
  base: z
    .string()
    .optional()
    .describe('Run the baseline at this newer commit, and put a patch on top of it.'),
  also: z
    .string()
    .optional()
    .describe('A wider shell command to run in place of the related tests, such as the whole suite.'),
  noRelated: z.boolean().optional().describe('Leave out the tests that can reach the changed files.'),
  testAtFault: z
    .boolean()
    .optional()
    .describe(
      'The test was wrong, not the code. No run can check this claim: put it before the user, and set it only if they agree.',
    ),
};

export type JudgingArguments = z.output<z.ZodObject<typeof judgingArguments>>;

export function judgingOptionsOf(args: JudgingArguments): Omit<VerifyOptions, 'fix' | keyof RunOptions> {
  const { base, also, noRelated, testAtFault } = args;
  return { base, also, testAtFault, related: noRelated ? false : undefined };
}
