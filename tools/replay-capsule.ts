import { replayArguments } from '../src/operations/arguments.js';
import { replayOperation } from '../src/operations/operations.js';
import { reportSchema } from '../src/runs/report.js';
import {
  CAPSULE_HELP,
  callArguments,
  capsuleArgument,
  frontEndFor,
  perform,
  schemasOf,
} from './shared/operation.js';
import { runOutput } from './shared/runs.js';
import { defineTool } from './shared/tool.js';

export const replayCapsule = defineTool({
  name: 'replay_capsule',
  title: 'Reproduce a failure',
  description:
    "Use this to see whether a reported failure is real. It rebuilds the capsule's environment in a sandbox and reruns the command. " +
    'The verdict is reproduced, not-reproduced, different-failure, flaky (with its rate) or inconclusive; notes list what could not be copied. ' +
    'The first run installs and can take minutes.',
  input: { capsule: capsuleArgument.describe(CAPSULE_HELP), ...schemasOf(replayArguments), ...callArguments },
  output: runOutput(reportSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  handle: async (args, context) =>
    perform(await replayOperation(args, await frontEndFor(args, context)), args.waitSeconds, context),
});
