import { z } from 'zod';
import type { Capsule } from '../../src/capsule/schema.js';
import { formatCapsuleSummary } from '../../src/report/capsule-summary.js';

/** A capsule for a model: what programs branch on as fields, and the rest as `twin inspect` shows it. */
export const capsuleFactsSchema = z.object({
  command: z.array(z.string()),
  outcome: z.enum(['pass', 'fail']),
  exitCode: z.number().nullable(),
  signature: z.string().nullable(),
  keyLines: z.array(z.string()),
  origin: z.string().describe("Whose environment it is: a user's shell, an MCP server or a sandbox."),
  why: z.string().optional().describe('What a capture with why found.'),
  summary: z.string().describe('The command, system, toolchain, repository, environment and redaction.'),
});

export function capsuleFacts(capsule: Capsule): z.infer<typeof capsuleFactsSchema> {
  const { argv, outcome, exitCode, failure } = capsule.command;
  return {
    command: argv,
    outcome,
    exitCode,
    signature: failure?.signature ?? null,
    keyLines: failure?.keyLines ?? [],
    origin: capsule.origin ?? 'shell',
    why: capsule.why?.summary,
    summary: formatCapsuleSummary(capsule),
  };
}
