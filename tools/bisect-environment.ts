import { z } from 'zod';
import { type BisectReport, bisectReportSchema } from '../src/engine/bisect/report.js';
import type { RunContext } from '../src/runs/progress.js';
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

export const bisectEnvironment = defineTool({
  name: 'bisect_environment',
  title: 'Name the cause',
  description:
    'Use this when a failure reproduces and you want to know why it fails for the reporter and not for others. ' +
    'It finds the smallest set of differences (variables, zone, locale, date, path, user, terminal, files, runtime, packages, the diff) that causes it, ' +
    "and for a runtime or package the last good and first bad release. One capsule is enough: the project's own defaults are then the passing side. " +
    'It runs many trials and can take minutes.',
  input: {
    capsule: capsuleArgument.describe(`The failing capsule. ${CAPSULE_HELP}`),
    good: capsuleArgument.optional().describe('A passing capsule, in any of the same forms.'),
    ref: z.string().optional().describe('Another commit for the failing side, as the whole tree.'),
    ...runArguments,
    attempts: runArguments.attempts.describe('Runs of the command in each trial. Default 1.'),
  },
  output: runOutput(bisectReportSchema),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  async handle(args, context) {
    const { capsule, notes } = await capsuleOf(args.capsule, args.cwd, context);
    const passing =
      args.good === undefined ? undefined : await capsuleOf(args.good, args.cwd, context, 'pass');
    const good = passing?.capsule;
    const capsuleName = /^[^{\n]{1,300}$/.test(args.capsule) ? args.capsule : undefined;
    const options = { ...(await runOptionsOf(args, context.access)), ref: args.ref, good, capsuleName };
    const { bisect } = await import('../src/engine/bisect/bisect.js');
    const work = async (run: RunContext): Promise<BisectReport> =>
      withNotes([...notes, ...(passing?.notes ?? [])], await bisect(capsule, options, run));
    return runAndWait(
      { kind: 'bisect', key: await runKey('bisect', [capsule], options), work },
      args.waitSeconds,
      context,
    );
  },
});
