// What `run_command` adds to a command, as a ratio to the start of a bare Node in the same run, and
// whether 50 calls at once over HTTP each get their own answer.
//   npm run build && node bench/workbench.mjs
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { exited, medianTimes, printRatio, twin, twinBin, withKeptMachine } from './support/kept-machine.mjs';

const rounds = 100;
const callsAtOnce = 50;

await withKeptMachine(async () => {
  process.env.TWIN_MCP_TOKEN = randomUUID();
  const server = twin('mcp', '--http', '--port', '0');
  const clients = [];
  const connect = async (transport) => {
    const client = new Client({ name: 'bench', version: '1' });
    clients.push(client);
    await client.connect(transport);
    return client;
  };
  try {
    const url = new URL(/http:\S+/.exec(await once(server.stderr, 'data'))[0]);
    const requestInit = { headers: { Authorization: `Bearer ${process.env.TWIN_MCP_TOKEN}` } };
    const overHttp = () => connect(new StreamableHTTPClientTransport(url, { requestInit }));
    const stdio = await connect(
      new StdioClientTransport({ command: process.execPath, args: [twinBin, 'mcp'], env: process.env }),
    );
    await measureOverhead(stdio, await overHttp());
    await checkManyCalls(await Promise.all(Array.from({ length: callsAtOnce }, overHttp)));
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    server.kill();
    await server.catch(() => {});
  }
});

async function measureOverhead(stdio, http) {
  const times = await medianTimes(rounds, {
    'node -e 0': () => exited(process.execPath, '-e', '0'),
    'bash -c true': () => exited('/bin/bash', '-c', 'true'),
    'run_command on stdio': () => run(stdio, 'true'),
    'run_command on HTTP': () => run(http, 'true'),
  });
  const [node, bash, onStdio, onHttp] = Object.values(times);
  const added = { 'added on stdio': onStdio - bash, 'added on HTTP': onHttp - bash };
  for (const [name, ms] of Object.entries({ ...times, ...added })) printRatio(name, ms, node);
}

async function checkManyCalls(clients) {
  const answers = await Promise.all(
    clients.map((client, n) => run(client, `echo $((${n} * ${n})); exit ${n}`)),
  );
  const right = answers.filter(({ exitCode, output }, n) => exitCode === n && output === `${n * n}\n`);
  console.log(`${right.length} of ${clients.length} calls at once over HTTP were answered rightly`);
  if (right.length < clients.length) process.exitCode = 1;
}

async function run(client, command) {
  const { isError, content, structuredContent } = await client.callTool({
    name: 'run_command',
    arguments: { command },
  });
  if (isError) throw new Error(content[0].text);
  return structuredContent;
}
