import { z } from 'zod';
import { fixOf, requireOneFix } from '../src/engine/fix-choice.js';
import type { RunContext } from '../src/engine/progress.js';
import { type Report, reportSchema } from '../src/engine/report.js';
import { hostFolder, requireAccess } from './shared/access.js';
import {
  CAPSULE_HELP,
  capsuleArgument,
  capsuleOf,
  runArguments,
  runKey,
  runOptionsOf,
} from './shared/run-arguments.js';
import { runAndWait, runOutput } from './shared/runs.js';
import { defineTool } from './shared/tool.js';

export const verifyFix = defineTool({
  name: 'verify_fix',
  title: 'Verify a fix',
  description:
    "Use this before saying that a reported failure is fixed. It runs the capsule's command in the reporter's environment, " +
    'first without the fix and then with it. Give exactly one fix: patch, ref, worktree or package. ' +
    'Read outcome: only "fixed" means fixed. The others are still-failing, different-failure, flaky and inconclusive, which comes with a reason. ' +
    'A fix that skips, deletes or weakens the failing test is inconclusive. ' +
    'It changes none of your files, needs no replay first, and reuses the installs of earlier runs.',
  input: {
    capsule: capsuleArgument.describe(CAPSULE_HELP),
    patch: z
      .string()
      .optional()
      .describe("A unified diff's text (not a path), to go on top of the capsule's commit and diff."),
    ref: z.string().optional().describe('A commit, as the whole tree. repo may name a fork.'),
    worktree: z
      .string()
      .optional()
      .describe('A clone as it stands, uncommitted and new files included. "." is cwd.'),
    package: z.string().optional().describe('A fixed dependency: <name>=<folder or tarball>.'),
    base: z
      .string()
      .optional()
      .describe('Run the baseline at this newer commit, and put a patch on top of it.'),
    also: z
      .string()
      .optional()
      .describe('A wider shell command, such as the whole suite, to catch what the fix breaks.'),
    ...runArguments,
  },
  output: runOutput(reportSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  async handle(args, context) {
    const { access } = context;
    const { patch, ref, worktree, base, also } = args;
    requireOneFix({ patch, ref, worktree, package: args.package });
    if (worktree !== undefined) requireAccess(access, 'paths', 'worktree', 'Pass the diff as patch.');
    if (args.package !== undefined) requireAccess(access, 'paths', 'package');
    const fix = fixOf(args, hostFolder(args.cwd, access));
    const options = { ...(await runOptionsOf(args, access)), fix, base, also };
    const capsule = await capsuleOf(args.capsule, args.cwd, context);
    const { verify } = await import('../src/engine/verify.js');
    const work = (run: RunContext): Promise<Report> => verify(capsule, options, run);
    return runAndWait(
      { kind: 'verify', key: await runKey('verify', [capsule], options), work },
      args.waitSeconds,
      context,
    );
  },
});
