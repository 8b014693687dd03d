import { z } from 'zod';
import { RECORD_LIFETIME_DAYS } from '../src/runs/expire.js';
import { type LogPage, readLog } from '../src/runs/log.js';
import { isActive, type RunRecord, readRecord } from '../src/runs/record.js';
import { requestCancel } from '../src/runs/start.js';
import { jsonBytes, type ToolResult, toolResult } from './shared/result.js';
import { runLink } from './shared/run-links.js';
import { awaitRun, presentRun, runOutput, waitSeconds } from './shared/runs.js';
import { defineTool } from './shared/tool.js';

const LOG_PAGE_BYTES = 6000;

export const getRun = defineTool({
  name: 'get_run',
  title: 'Follow a run',
  description:
    'Use this when another tool answered status "running": it waits for that run and returns what that tool would have. ' +
    'It also cancels a run, and reads its log a page at a time. ' +
    `It knows the runs of the command line and of other twin servers too. Records last up to ${RECORD_LIFETIME_DAYS} days.`,
  input: {
    runId: z.string().describe('From an earlier result.'),
    waitSeconds,
    cancel: z.boolean().optional().describe('Stop the run and its machines.'),
    logOffset: z
      .int()
      .optional()
      .describe(
        'Return a page of the log from this byte at once, instead of the report. Negative: from the end.',
      ),
  },
  output: {
    ...runOutput(z.object({ verdict: z.string(), outcome: z.string() })),
    log: z.string().optional().describe('A page of the log.'),
    logOffset: z.number().optional(),
    nextLogOffset: z
      .number()
      .optional()
      .describe('Where the next page starts. Absent once the log is complete.'),
    logSize: z.number().optional(),
  },
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  async handle({ runId, waitSeconds, cancel, logOffset }, context) {
    let record = await readRecord(runId);
    if (cancel && isActive(record)) requestCancel(runId);
    if (cancel || logOffset === undefined) record = await awaitRun(runId, waitSeconds, context);
    return logOffset === undefined ? presentRun(record) : presentLogPage(record, logOffset);
  },
});

async function presentLogPage(record: RunRecord, offset: number): Promise<ToolResult> {
  const { id: runId } = record;
  const page = await readPage(runId, offset);
  const status = isActive(record) ? 'running' : record.status;
  const more = isActive(record) || page.nextOffset < page.size;
  const link = runLink(runId, 'log');
  return toolResult(
    {
      status,
      runId,
      log: page.text,
      logOffset: page.offset,
      ...(more && { nextLogOffset: page.nextOffset }),
      logSize: page.size,
      logUri: link.uri,
    },
    {
      headline: `Log of run ${runId} (${status}), bytes ${page.offset} to ${page.nextOffset} of ${page.size}.`,
      details: ({ log }) => log,
      next: more
        ? `Call get_run with {"runId":"${runId}","logOffset":${page.nextOffset}} for more, or without logOffset for the result.`
        : 'That is the end of the log. Call get_run without logOffset for the result.',
      links: [link],
      verbatim: ['log'],
    },
  );
}

/** Escaping, in JSON or as data, can double a page. */
async function readPage(runId: string, offset: number): Promise<LogPage> {
  const page = await readLog(runId, offset, LOG_PAGE_BYTES);
  const fits = jsonBytes(page.text.replaceAll('<', '‹')) <= LOG_PAGE_BYTES + 500;
  return fits ? page : readLog(runId, offset, LOG_PAGE_BYTES / 2);
}
