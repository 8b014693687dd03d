import { z } from 'zod';
import { section } from '../../src/report/text.js';
import { capsuleFactsSchema } from './capsule-facts.js';
import { type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

export const captureReportSchema = capsuleFactsSchema.extend({
  path: z.string().describe('Where the capsule was written.'),
  capsuleUri: z.string(),
  warnings: z.array(z.string()).describe('Why the capsule may not replay.'),
});

export type CaptureReport = z.infer<typeof captureReportSchema>;

export function presentCapture(stored: unknown, runId: string): ToolResult {
  const report = captureReportSchema.parse(stored);
  const failed = report.outcome === 'fail';
  const use = failed
    ? 'Call replay_capsule or verify_fix with path as capsule.'
    : 'To make it fail, capture again with the values in env that differ. As it is, it serves as the passing side for inspect_capsule and bisect_environment.';
  return toolResult(
    { status: 'done', runId, ...report, logUri: runLink(runId, 'log').uri },
    {
      headline: `The command ${failed ? 'failed' : 'passed'}, and its capsule is written (run ${runId}, ${report.capsuleUri}).`,
      details: ({ path, summary, warnings }) =>
        [
          `path: ${path}`,
          summary,
          section(
            'Warnings',
            warnings.map((warning) => `  - ${warning}`),
          ),
        ]
          .filter(Boolean)
          .join('\n\n'),
      next: `${use} Let the user review it before it is posted: it holds their diff and output.`,
      links: [runLink(runId, 'capsule')],
    },
  );
}
