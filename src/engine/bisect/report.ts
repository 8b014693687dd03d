import { z } from 'zod';
import { differenceCategories } from '../../factors/factor.js';
import { deadEndFields, stepSchema } from '../../runs/report.js';

const differenceSchema = z.object({
  category: z.enum(differenceCategories),
  key: z.string(),
  good: z.string().nullable().describe('Null when absent.'),
  bad: z.string().nullable().describe('Null when absent.'),
});

const causeSchema = differenceSchema.extend({
  lastGood: z
    .string()
    .optional()
    .describe('From the good version or commit towards the bad one, the last that passes.'),
  firstBad: z.string().optional().describe('The next one, which fails.'),
  skipped: z.array(z.string()).optional().describe('Commits between those two, which could not be judged.'),
  files: z.array(z.string()).optional().describe("The files of the reporter's diff that the failure needs."),
});

const trialSchema = z.object({
  label: z.string().describe('What it took from the failing side.'),
  result: z.enum(['fail', 'pass', 'unresolved', 'flaky']).describe('Only the captured failure is a fail.'),
  runs: z.number(),
  durationMs: z.number(),
  detail: z.string().optional().describe('Why it is unresolved.'),
});

export const bisectReportSchema = z.object({
  verdict: z.enum(['found', 'no-candidates', 'setup-failed', 'baseline-fails', 'not-reproduced', 'flaky']),
  summary: z.string().describe('A sentence to paste into the issue.'),
  minimal: z.array(causeSchema).describe('Differences that cause the failure together. None can be dropped.'),
  replayCommand: z.string().optional().describe('Shows the cause, where options can express it.'),
  failingCommand: z.string().optional().describe('The shortest that fails, where one test spoils another.'),
  candidates: z.number().describe('How many differences could be tried.'),
  untried: z.array(differenceSchema.extend({ why: z.string() })),
  trials: z.array(trialSchema),
  runId: z.string(),
  backend: z.string(),
  steps: z.array(stepSchema).describe('Setting up the failing side.'),
  notes: z.array(z.string()),
  ...deadEndFields,
});

export type BisectReport = z.infer<typeof bisectReportSchema>;
export type Cause = z.infer<typeof causeSchema>;
export type Untried = BisectReport['untried'][number];
export type TrialReport = z.infer<typeof trialSchema>;
