import { z } from 'zod';
import { fixOf, requireOneFix } from '../src/engine/fix-choice.js';
import type { RunContext } from '../src/runs/progress.js';
import type { Job } from '../src/runs/queue.js';
import { type Report, reportSchema } from '../src/runs/report.js';
import { usageError } from '../src/support/errors.js';
import { sha256 } from '../src/support/hash.js';
import { hostFolder, requireAccess } from './shared/access.js';
import type { VerifyArguments } from './shared/machine-fix.js';
import { machineId } from './shared/machines.js';
import { patchFieldsSchema, savePatch } from './shared/patch-result.js';
import {
  CAPSULE_HELP,
  capsuleArgument,
  capsuleOf,
  runArguments,
  runKey,
  runOptionsOf,
  withNotes,
} from './shared/run-arguments.js';
import { runAndWait, runOutput } from './shared/runs.js';
import { defineTool, type ToolContext } from './shared/tool.js';
import { judgingArguments, judgingOptionsOf } from './shared/verify-arguments.js';

export const verifyFix = defineTool({
  name: 'verify_fix',
  title: 'Verify a fix',
  description:
    "Use this before saying that a reported failure is fixed. It runs the capsule's command in the reporter's environment, " +
    'first without the fix and then with it. Give exactly one fix: patch, ref, worktree, package or machine. ' +
    'With machine, the edits made there are verified as a patch on fresh machines, and that patch is returned. ' +
    'Read outcome: only "fixed" means fixed. The others are still-failing, different-failure, tests-changed, flaky and inconclusive. evidence says what each rule found, and notCovered what no run showed. ' +
    'A fix that passes only by changing tests or their settings is tests-changed. testAtFault claims that the test was wrong: put that claim before the user, and never set it just to get fixed. ' +
    'It changes none of your files, needs no replay first, and reuses the installs of earlier runs.',
  input: {
    capsule: capsuleArgument.optional().describe(`${CAPSULE_HELP} Required, except with machine.`),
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
    machine: machineId.optional().describe("A kept machine's id: its edits, with its capsule and options."),
    ...judgingArguments,
    ...runArguments,
  },
  output: runOutput(reportSchema.extend(patchFieldsSchema.shape)),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  async handle(args, context) {
    const { access } = context;
    const { patch, ref, worktree, machine } = args;
    requireOneFix({ patch, ref, worktree, package: args.package, machine });
    if (machine !== undefined)
      return runAndWait(await editsJob(machine, args, context), args.waitSeconds, context);
    if (args.capsule === undefined)
      throw usageError('argument "capsule": it is required, except with machine');
    if (patch && /^[^\n]+\.(patch|diff)$/.test(patch))
      throw usageError(
        'argument "patch": it takes the text of a diff, not a path',
        'Read the file, and pass its content.',
      );
    if (worktree !== undefined) requireAccess(access, 'paths', 'worktree', 'Pass the diff as patch.');
    if (args.package !== undefined) requireAccess(access, 'paths', 'package');
    const fix = fixOf(args, hostFolder(args.cwd, access));
    const options = { ...(await runOptionsOf(args, access)), ...judgingOptionsOf(args), fix };
    const { capsule, notes } = await capsuleOf(args.capsule, args.cwd, context);
    const { verify } = await import('../src/engine/verify.js');
    const work = async (run: RunContext): Promise<Report> =>
      withNotes(notes, await verify(capsule, options, run));
    return runAndWait(
      { kind: 'verify', key: await runKey('verify', [capsule], options), work },
      args.waitSeconds,
      context,
    );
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
