import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { importSource } from '../support/internals.mjs';
import { inTurns, median, timed } from '../support/measure.mjs';
import { call, withClient, withServer } from '../support/server.mjs';
import { compare, figure } from '../support/table.mjs';
import { bareNode, captured, newFolder, twin } from '../support/workspace.mjs';

const ROUNDS = 40;
const FORK_ROUNDS = 15;
const CALLS_AT_ONCE = 50;

/** What a new machine costs, and a command on a kept one. */
export async function machines() {
  const cwd = newFolder('kept');
  writeFileSync(join(cwd, 'check'), 'echo "Error: broken"; exit 1\n');
  await twin(['replay', await captured(['sh', 'check'], { cwd }, ['--bundle']), '--keep'], { cwd });
  const token = randomUUID();
  const server = twin(['mcp', '--http', '--port', '0'], { env: { TWIN_MCP_TOKEN: token }, reject: false });
  try {
    const url = new URL(/http:\S+/.exec(await once(server.stderr, 'data'))[0]);
    const requestInit = { headers: { Authorization: `Bearer ${token}` } };
    const overHttp = (work) => withClient(new StreamableHTTPClientTransport(url, { requestInit }), work);
    await withServer((stdio) => overHttp((http) => measureCosts(stdio, http)));
    const answers = await Promise.all(
      Array.from({ length: CALLS_AT_ONCE }, (_, n) =>
        overHttp((client) => run(client, `echo ${n}; exit ${n}`)),
      ),
    );
    const wrong = answers.filter(({ exitCode, output }, n) => exitCode !== n || output !== `${n}\n`);
    figure(`${CALLS_AT_ONCE} \`run_command\` calls at once over HTTP: wrong answers`, wrong.length, '', 0);
  } finally {
    server.kill();
    await Promise.all([server, twin(['stop'])]);
  }
}

async function measureCosts(stdio, http) {
  const backend = await (await importSource('backends/index')).openBackend('local');
  const network = { publicAddresses: false, registries: [], allowedHosts: [] };
  const spec = { layers: [], network, purpose: 'attempt', runId: 'bench' };
  const fork = async () => {
    const machine = await backend.fork(spec);
    await machine.run({ argv: ['true'], cwd: '/', env: {}, timeoutMs: 60_000 });
    await machine.stop();
  };
  const forks = await inTurns(
    FORK_ROUNDS,
    {
      node: () => timed(bareNode),
      fresh: () => timed(fork).finally(() => backend.prefork(spec, 1)),
      spare: () => timed(fork),
    },
    { rests: true },
  );
  compare('Fork a machine, run `true`, stop it: from a spare', forks.spare, '`node -e 0`', forks.node, {
    atMost: 1,
  });
  compare('The same with no spare', forks.fresh, '`node -e 0`', forks.node);

  const { node, bare, ...others } = await inTurns(ROUNDS, {
    node: () => timed(bareNode),
    bare: () => timed(() => execFileSync('bash', ['-c', 'true'])),
    '`run_command` of `true`, on stdio': () => timed(() => run(stdio, 'true')),
    '`run_command` of `true`, over HTTP': () => timed(() => run(http, 'true')),
  });
  for (const [work, times] of Object.entries(others)) {
    const added = times.map((ms) => ms - median(bare));
    compare(`${work}, less the bare command`, added, '`node -e 0`', node, { atMost: 0.2 });
  }
}

function run(client, command) {
  return call(client, 'run_command', { command });
}
