import { bisectReportSchema } from '../src/engine/bisect/report.js';
import { bisectArguments } from '../src/operations/arguments.js';
import { bisectOperation } from '../src/operations/operations.js';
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

export const bisectEnvironment = defineTool({
  name: 'bisect_environment',
  title: 'Name the cause',
  description:
    'Use this to learn why a failure shows for its reporter and not for others. It names the smallest cause: a variable, zone, file, ' +
    'runtime or package release, a seed, or the test that spoils another. With since, it names the first bad commit. ' +
    'One capsule is enough. It can take minutes.',
  input: {
    capsule: capsuleArgument.describe(CAPSULE_HELP),
    ...schemasOf(bisectArguments),
    good: capsuleArgument.optional().describe(bisectArguments.good.help),
    ...callArguments,
  },
  output: runOutput(bisectReportSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  handle: async (args, context) =>
    perform(await bisectOperation(args, await frontEndFor(args, context)), args.waitSeconds, context),
});
