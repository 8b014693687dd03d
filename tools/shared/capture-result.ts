import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { section } from '../../src/report/text.js';
import { type RunRecord, runPath } from '../../src/runs/record.js';
import { TwinError } from '../../src/support/errors.js';
import { capsuleFactsSchema } from './capsule-facts.js';
import { type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

export const captureReportSchema = capsuleFactsSchema.extend({
  path: z.string().optional().describe('Where the capsule was written. Absent where host paths are off.'),
  capsuleUri: z.string().describe('The other tools take this as capsule.'),
  warnings: z.array(z.string()).describe('Why the capsule may not replay.'),
});

export type CaptureReport = z.infer<typeof captureReportSchema>;

/** The capsule that a run made, as JSON. */
export function capturedText({ id, kind, status }: RunRecord): Promise<string> {
  if (kind !== 'capture') throw new TwinError('not-found', `run ${id} is not a capture`);
  if (status === 'done') return readFile(runPath(id, 'capsule.json'), 'utf8');
  throw new TwinError('not-found', `run ${id} has no capsule: its status is ${status}`, {
    hint: 'Follow it with get_run.',
  });
}

export function presentCapture(stored: unknown, runId: string): ToolResult {
  const report = captureReportSchema.parse(stored);
  const failed = report.outcome === 'fail';
  const use = failed
    ? `Call replay_capsule or verify_fix with ${report.path ? 'path' : report.capsuleUri} as capsule.`
    : 'To make it fail, capture again with the values in env that differ. As it is, it serves as the passing side for inspect_capsule and bisect_environment.';
  return toolResult(
    { status: 'done', runId, ...report, logUri: runLink(runId, 'log').uri },
    {
      headline: `The command ${failed ? 'failed' : 'passed'}, and its capsule is written (run ${runId}, ${report.capsuleUri}).`,
      details: ({ path, summary, warnings }) =>
        [
          path && `path: ${path}`,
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
