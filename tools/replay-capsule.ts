import { z } from 'zod';
import type { RunContext } from '../src/runs/progress.js';
import { type Report, reportSchema } from '../src/runs/report.js';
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
import { defineTool } from './shared/tool.js';

export const replayCapsule = defineTool({
  name: 'replay_capsule',
  title: 'Reproduce a failure',
  description:
    "Use this to see whether a reported failure is real, before trying to fix it. It rebuilds the capsule's environment in a sandbox " +
    '(toolchain, commit, installed packages, variables, time zone) and reruns the command. ' +
    'The verdict is reproduced, not-reproduced, different-failure, flaky or inconclusive, and notes list what could not be copied. ' +
    'The first run installs and can take minutes; later ones reuse its layers. To check a fix, call verify_fix instead.',
  input: {
    capsule: capsuleArgument.describe(CAPSULE_HELP),
    ref: z.string().optional().describe("Another commit, as the whole tree: the capsule's diff is left out."),
    keep: z
      .boolean()
      .optional()
      .describe('Keep the machine to work on, if it reproduces. By default it stops after 15 idle minutes.'),
    ...runArguments,
  },
  output: runOutput(reportSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  async handle(args, context) {
    const options = { ...(await runOptionsOf(args, context.access)), ref: args.ref, keep: args.keep };
    const { capsule, notes } = await capsuleOf(args.capsule, args.cwd, context);
    const { replay } = await import('../src/engine/replay.js');
    const work = async (run: RunContext): Promise<Report> =>
      withNotes(notes, await replay(capsule, options, run));
    return runAndWait(
      { kind: 'replay', key: await runKey('replay', [capsule], options), work },
      args.waitSeconds,
      context,
    );
  },
});
