import { z } from 'zod';
import { verifyArguments } from '../src/operations/arguments.js';
import { requireOneFix } from '../src/operations/fix-choice.js';
import { verifyOperation } from '../src/operations/operations.js';
import type { Job } from '../src/runs/queue.js';
import { reportSchema } from '../src/runs/report.js';
import { usageError } from '../src/support/errors.js';
import { sha256 } from '../src/support/hash.js';
import { requireAccess } from './shared/access.js';
import type { VerifyArguments } from './shared/machine-fix.js';
import { machineId } from './shared/machines.js';
import {
  CAPSULE_HELP,
  callArguments,
  capsuleArgument,
  frontEndFor,
  perform,
  runKey,
  schemasOf,
} from './shared/operation.js';
import { patchFieldsSchema, savePatch } from './shared/patch-result.js';
import { runAndWait, runOutput } from './shared/runs.js';
import { defineTool, type ToolContext } from './shared/tool.js';

export const verifyFix = defineTool({
  name: 'verify_fix',
  title: 'Verify a fix',
  description:
    "Use this before saying that anything is fixed. With no arguments it judges the clone as it stands: it finds the project's tests that fail " +
    "without your change and pass with it, and any that it breaks. With a capsule it runs that failure in the reporter's environment, and takes exactly one of patch, ref, worktree and package. " +
    'Read outcome: only "fixed" means fixed. The others are still-failing, different-failure, tests-changed, flaky and inconclusive. ' +
    'Set testAtFault only if the user agrees, never just to get fixed. It changes none of your files.',
  input: {
    capsule: capsuleArgument.optional().describe(CAPSULE_HELP),
    command: z
      .array(z.string())
      .optional()
      .describe("With no capsule: the tests to run. Default: the project's own."),
    patch: z.string().optional().describe("The fix is this unified diff's text (not a path)."),
    machine: machineId
      .optional()
      .describe('The fix is the edits on this kept machine, which come back as a patch.'),
    ...schemasOf(verifyArguments),
    ...callArguments,
  },
  output: runOutput(reportSchema.extend(patchFieldsSchema.shape)),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  async handle(args, context) {
    const { patch, ref, worktree, machine, waitSeconds } = args;
    if (machine !== undefined) {
      requireOneFix({ patch, ref, worktree, package: args.package, machine });
      return runAndWait(await editsJob(machine, args, context), waitSeconds, context);
    }
    if (patch && /^[^\n]+\.(patch|diff)$/.test(patch))
      throw usageError(
        'argument "patch": it takes the text of a diff, not a path',
        'Read the file, and pass its content.',
      );
    if (worktree !== undefined) requireAccess(context.access, 'paths', 'worktree', 'Pass the diff as patch.');
    if (args.package !== undefined) requireAccess(context.access, 'paths', 'package');
    return perform(await verifyOperation(args, await frontEndFor(args, context)), waitSeconds, context);
  },
});

/** Verifies the edits as they stand now, however long the job then waits for its turn. */
async function editsJob(prefix: string, args: VerifyArguments, context: ToolContext): Promise<Job> {
  const { machineFix } = await import('./shared/machine-fix.js');
  const { verify } = await import('../src/engine/verify.js');
  const { machineId, capsule, patch, options } = await machineFix(prefix, args, context);
  return {
    kind: 'verify',
    key: await runKey(`verify ${machineId} ${sha256(patch)}`, [capsule], options),
    async work(run) {
      const saved = savePatch(run.runId, machineId, patch);
      return { ...(await verify(capsule, { ...options, fix: { kind: 'patch', patch } }, run)), ...saved };
    },
  };
}
