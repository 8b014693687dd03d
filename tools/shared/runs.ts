import { z } from 'zod';
import { readLog } from '../../src/runs/log.js';
import type { Job } from '../../src/runs/queue.js';
import { isActive, type RunRecord } from '../../src/runs/record.js';
import { TwinError } from '../../src/support/errors.js';
import { presentBisect } from './bisect-result.js';
import { presentCapture } from './capture-result.js';
import { presentCommand } from './command-result.js';
import { presentReport } from './report-result.js';
import { type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';
import type { ToolContext } from './tool.js';

const DEFAULT_WAIT_SECONDS = 45;
const LOG_TAIL_BYTES = 1200;

/** How the report of each kind of run becomes a result, whichever tool asks for it. */
const presenters: Record<string, (report: unknown, runId: string) => ToolResult> = {
  bisect: presentBisect,
  capture: presentCapture,
  command: presentCommand,
  replay: presentReport,
  verify: presentReport,
};

export const waitSeconds = z
  .number()
  .min(0)
  .max(3600)
  .default(DEFAULT_WAIT_SECONDS)
  .describe('A longer run goes on: follow it with get_run.');

/** The output of a tool that starts a run: its report's fields are there only once the run is done. */
export function runOutput(report: z.ZodObject): z.ZodRawShape {
  return {
    ...report.partial().shape,
    status: z.enum(['running', 'done', 'cancelled', 'failed', 'lost']),
    runId: z.string(),
    step: z.string().optional().describe('What a running run is doing.'),
    logTail: z.string().optional().describe("The end of a running run's log."),
    logUri: z.string(),
    reportUri: z.string().optional(),
  };
}

/** Starts a run or joins the same one, and waits for as long as the caller allowed. */
export function runAndWait(job: Job, seconds: number, context: ToolContext): Promise<ToolResult> {
  return awaitRun(context.queue.submit(job), seconds, context).then(presentRun);
}

export function awaitRun(runId: string, seconds: number, context: ToolContext): Promise<RunRecord> {
  return context.queue.wait(runId, {
    timeoutMs: context.startedAt + seconds * 1000 - performance.now(),
    signal: context.signal,
    onPoll: ({ step }) => context.progress(`run ${runId}: ${step}`),
  });
}

export async function presentRun(record: RunRecord): Promise<ToolResult> {
  const { id: runId, status, step, kind } = record;
  const log = runLink(runId, 'log');
  if (isActive(record)) {
    const { text: logTail } = await readLog(runId, -LOG_TAIL_BYTES);
    return toolResult(
      { status: 'running', runId, step, logTail, logUri: log.uri },
      {
        headline: `Run ${runId} is still running. Log: ${log.uri}`,
        details: (data) => `Current step: ${data.step}\n${data.logTail}`.trimEnd(),
        next: `Call get_run with {"runId":"${runId}"} to wait for the result.`,
        links: [log],
      },
    );
  }
  if (status === 'cancelled') {
    const parts = {
      headline: `Run ${runId} was cancelled.`,
      next: 'Repeat the first call to start it again.',
    };
    return toolResult({ status, runId, logUri: log.uri }, { ...parts, links: [log] });
  }
  const present = Object.hasOwn(presenters, kind) ? presenters[kind] : undefined;
  if (status === 'done' && present) return present(record.report, runId);
  throw new TwinError(`run-${status}`, whyNoResult(record), {
    hint: `(Run ${runId}; get_run with logOffset 0 reads its log.)`,
  });
}

function whyNoResult({ status, kind, error }: RunRecord): string {
  if (status === 'lost') return 'the run was lost: its process died before it ended. Start it again.';
  return error ?? `this server cannot show the result of a ${kind} run. Upgrade twin.`;
}
