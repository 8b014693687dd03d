import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { inTurns, timed } from '../support/measure.mjs';
import { withServer } from '../support/server.mjs';
import { compare } from '../support/table.mjs';
import { bareNode, OFFLINE } from '../support/workspace.mjs';

export async function start() {
  const { node, server } = await inTurns(15, { node: () => timed(bareNode), server: untilToolList });
  compare('From start to the MCP tool list', server, '`node -e 0`', node, { atMost: 10 });
}

function untilToolList() {
  const started = performance.now();
  return withServer(async (client) => {
    // The client's own `listTools` goes on to compile every schema, which is not the server's time.
    await client.request({ method: 'tools/list' }, ListToolsResultSchema);
    return performance.now() - started;
  }, OFFLINE);
}
