import { z } from 'zod';
import { type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

export const commandReportSchema = z.object({
  machineId: z.string(),
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  timedOut: z.boolean(),
  exceeded: z.string().optional().describe("The machine's limit that ended the command."),
  durationMs: z.number(),
  output: z.string().describe('Both streams, in order.'),
  isCapturedFailure: z
    .boolean()
    .nullable()
    .describe('Whether it failed as the capsule records. Null when another computer has the capsule.'),
});

export type CommandReport = z.infer<typeof commandReportSchema>;

/** A command has a run only if it was slow, or printed more than a result holds. */
export function presentCommand(stored: unknown, runId?: string): ToolResult {
  const report = commandReportSchema.parse(stored);
  const log = runId === undefined ? undefined : runLink(runId, 'log');
  const failure = report.isCapturedFailure
    ? 'This is the captured failure.'
    : 'This is not the captured failure.';
  const sentences = [
    `On machine ${report.machineId}, the command ${endingOf(report)}.`,
    report.isCapturedFailure !== null && failure,
    report.output === '' && 'It printed nothing.',
    log && `Log: ${log.uri}`,
  ];
  const paging = log ? ` get_run {"runId":"${runId}","logOffset":0} pages through the output.` : '';
  return toolResult(
    { status: 'done', ...report, ...(log && { runId, logUri: log.uri }) },
    {
      headline: sentences.filter(Boolean).join(' '),
      details: ({ output }) => output,
      next: nextStep(report) + paging,
      links: log && [log],
    },
  );
}

function endingOf({ timedOut, exceeded, exitCode, signal }: CommandReport): string {
  if (timedOut) return 'timed out and was killed';
  if (exceeded) return `went over the ${exceeded} limit`;
  if (exitCode !== null) return `exited ${exitCode}`;
  return `was ended by ${/^SIG[A-Z0-9]{1,8}$/.test(signal ?? '') ? signal : 'a signal'}`;
}

function nextStep({ machineId, timedOut, isCapturedFailure }: CommandReport): string {
  if (timedOut)
    return 'Raise timeoutSeconds. Start a service in the background, with its output sent to a file.';
  if (isCapturedFailure) return 'Find the cause with run_command, and mend it with write_file.';
  return `Carry on. A pass here is no verdict: once your edits are made, call verify_fix with {"machine":"${machineId}"}.`;
}
