import { setImmediate } from 'node:timers/promises';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  type CallToolRequest,
  type CallToolResult,
  ErrorCode,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { tools } from '../../tools/index.js';
import { clip } from '../../tools/shared/result.js';
import type { ToolContext } from '../../tools/shared/tool.js';
import { oneLine } from '../report/text.js';
import { explain, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';

const HEARTBEAT_MS = 5000;
const MAX_ERROR_CHARACTERS = 2000;
const MAX_PROGRESS_CHARACTERS = 200;

/** What all the clients of one twin process share. */
export type Host = Pick<ToolContext, 'access' | 'queue'>;

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

const unanswered = new Set<Promise<unknown>>();

/** The one place where a tool's result or error becomes MCP's. */
export async function callTool(
  params: CallToolRequest['params'],
  extra: Extra,
  host: Host,
): Promise<CallToolResult> {
  const tool = tools.find(({ name }) => name === params.name);
  if (!tool) {
    const known = tools.map(({ name }) => name).join(', ');
    throw new McpError(
      ErrorCode.InvalidParams,
      `Unknown tool: ${params.name.slice(0, 100)}. The tools are: ${known}.`,
    );
  }
  const context = {
    ...host,
    signal: extra.signal,
    startedAt: performance.now(),
    progress: progressSender(extra),
  };
  const call = tool.call(params.arguments, context);
  unanswered.add(call);
  try {
    const { structured, text, links } = await call;
    return {
      content: [
        { type: 'text', text },
        ...links.map((link) => ({ type: 'resource_link' as const, ...link })),
      ],
      structuredContent: structured,
    };
  } catch (error) {
    // Text only: clients check structured content against the output schema, and would hide the message.
    return { isError: true, content: [{ type: 'text', text: errorText(error, extra.signal) }] };
  } finally {
    unanswered.delete(call);
  }
}

export async function callsAnswered(): Promise<void> {
  // A request that has just been read has not reached its tool yet.
  await setImmediate();
  await Promise.allSettled(unanswered);
}

function errorText(error: unknown, signal: AbortSignal): string {
  const text = clip(printable(explain(error)), MAX_ERROR_CHARACTERS);
  if (error instanceof TwinError || signal.aborted) return text;
  console.error(error);
  return `twin failed unexpectedly: ${text}\nTry once more. If it fails again, tell the user: the server's stderr has the details.`;
}

function progressSender(extra: Extra): (message: string) => void {
  const progressToken = extra._meta?.progressToken;
  let last = { message: '', at: 0, progress: 0 };
  return (message) => {
    if (progressToken === undefined) return;
    if (message === last.message && performance.now() - last.at < HEARTBEAT_MS) return;
    last = { message, at: performance.now(), progress: last.progress + 1 };
    const params = {
      progressToken,
      progress: last.progress,
      message: clip(oneLine(message), MAX_PROGRESS_CHARACTERS),
    };
    // The client may have gone, which is no concern of the run's.
    extra.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  };
}
