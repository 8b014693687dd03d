import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Client as Client2,
  StreamableHTTPClientTransport as HttpTransport2,
} from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioTransport2 } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { scratch, twin, twinBin, twinEnv } from './twin.js';

const generations = {
  1: { Client, Stdio: StdioClientTransport, Http: StreamableHTTPClientTransport },
  2: { Client: Client2, Stdio: StdioTransport2, Http: HttpTransport2 },
};

/** A real client of `twin mcp`, closed when the test ends. `generation` picks the SDK. */
export function stdioClient({ generation = 1, args = [], env = {}, cwd = scratch() } = {}) {
  const { Stdio } = generations[generation];
  const settings = { command: process.execPath, args: [twinBin, 'mcp', ...args], cwd };
  return connect(
    generation,
    new Stdio({ ...settings, env: { ...process.env, CLAUDE_PROJECT_DIR: '', ...twinEnv, ...env } }),
  );
}

export function httpClient({ url, token }, { generation = 1 } = {}) {
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return connect(generation, new generations[generation].Http(new URL(url), { requestInit }));
}

/** `twin mcp --http` on a free port, stopped when the test ends. */
export async function httpServer({ args = [], env = {}, cwd = scratch() } = {}) {
  const child = twin(['mcp', '--http', '--port', '0', ...args], {
    cwd,
    env: { CLAUDE_PROJECT_DIR: '', TWIN_MCP_TOKEN: '', ...env },
  });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  const banner = await new Promise((resolve, reject) => {
    child.stderr.once('data', (chunk) => resolve(String(chunk)));
    child.then(({ stderr }) => reject(new Error(stderr)));
  });
  const token = env.TWIN_MCP_TOKEN ?? /Bearer token: (\S+)/.exec(banner)[1];
  return { url: /http:\S+/.exec(banner)[0], token, banner, child };
}

/** A tool's result in both its forms, which must each fit in 8 KB. */
export async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  const { content, structuredContent: data, isError = false } = result;
  expect(Buffer.byteLength(JSON.stringify(content))).toBeLessThan(8000);
  expect(Buffer.byteLength(JSON.stringify(data ?? {}))).toBeLessThan(8000);
  return { text: content[0].text, links: content.slice(1).map(({ uri }) => uri), data, isError };
}

/** Calls a tool, and follows its run to the end as an agent would. */
export async function callToEnd(client, name, args) {
  let result = await call(client, name, args);
  while (result.data?.status === 'running')
    result = await call(client, 'get_run', { runId: result.data.runId });
  return result;
}

/** A command that says when it has started, and fails once it is released. */
export function heldCommand() {
  const folder = scratch();
  const [started, released] = [join(folder, 'started'), join(folder, 'released')];
  const script = `const fs = require('fs'), [, started, released] = process.argv;
    fs.appendFileSync(started, process.pid + '\\n');
    setInterval(() => { if (fs.existsSync(released) || !fs.existsSync(started)) throw new Error('released'); }, 50);`;
  const pids = () =>
    existsSync(started) ? readFileSync(started, 'utf8').split('\n').filter(Boolean).map(Number) : [];
  return {
    command: [process.execPath, '-e', script, started, released],
    pids,
    started: (count = 1) => expect.poll(pids, { timeout: 50_000 }).toHaveLength(count),
    release: () => writeFileSync(released, ''),
  };
}

async function connect(generation, transport) {
  const client = new generations[generation].Client({ name: 'twin tests', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  // Once it knows the output schemas, a client checks every result against them.
  await client.listTools();
  return client;
}
