import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { twinBin } from './workspace.mjs';

const PATIENCE_SECONDS = 1800;

/** Does `work` with a client of a new `twin mcp` on stdio. */
export function withServer(work, env = {}) {
  const launch = { command: process.execPath, args: [twinBin, 'mcp'], env: { ...process.env, ...env } };
  return withClient(new StdioClientTransport(launch), work);
}

export async function withClient(transport, work) {
  const client = new Client({ name: 'bench', version: '1' });
  try {
    await client.connect(transport);
    return await work(client);
  } finally {
    await client.close();
  }
}

export async function call(client, name, args) {
  const request = { name, arguments: { ...args, waitSeconds: PATIENCE_SECONDS } };
  const result = await client.callTool(request, undefined, { timeout: PATIENCE_SECONDS * 1000 });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

/** A quick wrong answer is worth nothing, so any other verdict than the expected one ends the benchmark. */
export async function verifyFix(client, args, outcome = 'fixed') {
  const report = await call(client, 'verify_fix', args);
  if (report.outcome !== outcome)
    throw new Error(`The verdict is not ${outcome}: ${JSON.stringify(report, null, 2)}`);
  return report;
}

/** The server's resident memory in MB. */
export function memoryOf(client) {
  const status = readFileSync(`/proc/${client.transport.pid}/status`, 'utf8');
  const megabytes = (field) => (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) * 1024) / 1e6;
  return { now: megabytes('VmRSS'), peak: megabytes('VmHWM') };
}
