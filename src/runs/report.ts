import { z } from 'zod';

export const stepSchema = z.object({
  id: z.string(),
  title: z.string(),
  ok: z.boolean(),
  cached: z.boolean(),
  durationMs: z.number(),
  exitCode: z.number().nullable(),
  outputTail: z.string().describe('The end of the output of a step that failed.'),
});

const attemptSchema = z.object({
  exitCode: z.number().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  outcome: z.enum(['pass', 'fail']),
  signature: z.string().nullable(),
  keyLines: z.array(z.string()),
});

const rateSchema = z.object({ failed: z.number(), runs: z.number() });

const sideSchema = z.enum(['pass', 'fail', 'not-run']);
const verdictSchema = z.enum(['not-reproduced', 'reproduced', 'different-failure', 'flaky', 'inconclusive']);
const outcomeSchema = z.enum([
  'fixed',
  'still-failing',
  'different-failure',
  'tests-changed',
  'flaky',
  'inconclusive',
]);

/** Where a failure does not show. */
export const deadEndFields = {
  suspects: z
    .array(z.string())
    .optional()
    .describe('What the failure may need that twin lacks, likeliest first.'),
  request: z
    .string()
    .optional()
    .describe('A comment to post, which asks the reporter for `twin capture --why`.'),
};

export const reportSchema = z.object({
  outcome: outcomeSchema.optional().describe('The verdict on the fix. Only verify has one.'),
  verdict: verdictSchema,
  reason: z
    .object({ code: z.string(), message: z.string() })
    .optional()
    .describe('Why twin cannot know, and what to do next.'),
  runId: z.string(),
  backend: z.string(),
  machineId: z.string().nullable(),
  kept: z.boolean(),
  expected: z.object({
    outcome: z.enum(['pass', 'fail']),
    signature: z.string().nullable(),
    keyLines: z.array(z.string()),
  }),
  baseline: z
    .object({ verdict: verdictSchema, cached: z.boolean(), attempts: z.array(attemptSchema) })
    .nullable()
    .describe('The runs without the fix.'),
  steps: z.array(stepSchema),
  attempts: z.array(attemptSchema),
  crowdedAttempts: z
    .array(attemptSchema)
    .optional()
    .describe('Attempts that ran beside others, and gave another result when run again alone.'),
  rates: z
    .object({
      baseline: rateSchema,
      fix: rateSchema.optional(),
      chance: z
        .number()
        .optional()
        .describe('At most this often does a fix that does nothing pass as many runs.'),
    })
    .optional()
    .describe('How often a failure that is not steady showed. The attempts are then examples.'),
  trigger: z.string().optional().describe('The seed or the load that the attempts ran with.'),
  notes: z.array(z.string()),
  ...deadEndFields,
  reconstructed: z
    .boolean()
    .optional()
    .describe("The capsule was made on a machine, from a description of the reporter's."),
  commit: z.string().optional().describe('The commit that was checked.'),
  change: z
    .object({
      base: z.string(),
      command: z.string().optional(),
      runtimes: z.array(z.string()).optional(),
      tests: z.array(z.string()).describe('What fails without the change, and was judged.'),
    })
    .optional()
    .describe('For a verdict with no capsule.'),
  runtimes: z
    .array(z.object({ runtime: z.string(), baseline: sideSchema, fix: sideSchema, holds: z.boolean() }))
    .optional()
    .describe('The command on each other runtime, without and with the fix.'),
  changes: z
    .object({
      nowPassing: z.array(z.string()),
      newlyFailing: z.array(z.string()),
      changedValues: z.array(z.object({ test: z.string(), before: z.string(), after: z.string() })),
    })
    .optional()
    .describe('How a different failure differs from the recorded one.'),
  regressions: z.array(z.string()).optional().describe('The tests that the fix breaks.'),
  testsChanged: z
    .array(z.string())
    .optional()
    .describe('The checks that the fix edits: tests, their data and settings.'),
  fixedIn: z
    .enum(['code', 'tests'])
    .optional()
    .describe('What cured the failure. It is tests only on the claim that the test was at fault.'),
  evidence: z
    .array(z.object({ rule: z.string(), holds: z.boolean(), checked: z.boolean(), summary: z.string() }))
    .optional()
    .describe('What the runs showed for each rule of FIXED. Those after a refusal are not checked.'),
  notCovered: z.array(z.string()).optional().describe('What the verdict says nothing about.'),
});

export type Report = z.infer<typeof reportSchema>;
export type StepReport = z.infer<typeof stepSchema>;
export type AttemptReport = z.infer<typeof attemptSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
