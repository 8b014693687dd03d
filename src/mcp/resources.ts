import { isUtf8 } from 'node:buffer';
import {
  ErrorCode,
  McpError,
  type ReadResourceResult,
  type ResourceTemplate,
} from '@modelcontextprotocol/sdk/types.js';
import { capturedText } from '../../tools/shared/capture-result.js';
import { readPatchOf } from '../../tools/shared/patch-result.js';
import { type RunResource, runResources } from '../../tools/shared/run-links.js';
import { readLog } from '../runs/log.js';
import { type RunRecord, readRecord } from '../runs/record.js';
import { explain, TwinError } from '../support/errors.js';

const readers: Record<RunResource, (record: RunRecord) => Promise<string | Buffer>> = {
  log: async ({ id }) => (await readLog(id)).text,
  report: async (record) => JSON.stringify(finished(record).report, null, 2),
  capsule: capturedText,
  patch: async ({ id }) => {
    const patch = readPatchOf(id);
    if (!patch) throw new TwinError('not-found', `run ${id} has no saved edits`);
    return patch;
  },
};

export const resourceTemplates: ResourceTemplate[] = Object.entries(runResources).map(([name, facts]) => ({
  uriTemplate: `twin://runs/{runId}/${name}`,
  name: `run-${name}`,
  ...facts,
}));

export async function readResource(uri: string): Promise<ReadResourceResult> {
  const [, runId = '', name = ''] = /^twin:\/\/runs\/(\w+)\/(\w+)$/.exec(uri) ?? [];
  try {
    if (!isRunResource(name)) {
      const hint = `Use one of: ${resourceTemplates.map(({ uriTemplate }) => uriTemplate).join(', ')}.`;
      throw new TwinError('not-found', 'there is no such resource', { hint });
    }
    const content = await readers[name](await readRecord(runId));
    const isText = typeof content === 'string' || isUtf8(content);
    const body = isText ? { text: content.toString() } : { blob: content.toString('base64') };
    return { contents: [{ uri, mimeType: runResources[name].mimeType, ...body }] };
  } catch (error) {
    throw error instanceof TwinError ? new McpError(ErrorCode.InvalidParams, explain(error)) : error;
  }
}

function isRunResource(name: string): name is RunResource {
  return Object.hasOwn(runResources, name);
}

function finished(record: RunRecord): RunRecord {
  if (record.status === 'done') return record;
  throw new TwinError('not-found', `run ${record.id} has no result: its status is ${record.status}`, {
    hint: 'Follow it with get_run.',
  });
}
