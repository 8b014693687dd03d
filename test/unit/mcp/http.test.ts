import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { refusalOf } from '../../../src/mcp/http-guard.js';
import { call, callToEnd, heldCommand, httpClient, httpServer } from '../../support/mcp.js';
import { scratch, twin } from '../../support/twin.js';

const start = (options = {}) => httpServer({ ...options, env: { TWIN_HOME: scratch(), ...options.env } });

async function statusOf(
  { url, token },
  { headers, method = 'POST', body = '{"jsonrpc":"2.0","id":1,"method":"ping"}' },
) {
  const usual = {
    authorization: `Bearer ${token}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const sent = request(url, { method, agent: false, headers: { ...usual, ...headers } });
  const [response] = await once(sent.end(method === 'POST' ? body : undefined), 'response');
  sent.on('error', () => {}).destroy();
  return response.statusCode;
}

test('a request needs the token, a known Host and Origin, and a body within the limit', async () => {
  const token = ['a', 'token', 'for', 'this', 'test'].join('-');
  const server = await start({ env: { TWIN_MCP_TOKEN: token } });
  expect(server.banner).not.toContain(token);
  for (const [changes, status] of [
    [{ headers: { authorization: '' } }, 401],
    [{ headers: { authorization: `Bearer ${token}x` } }, 401],
    [{ headers: { host: 'rebound.example' } }, 403],
    [{ headers: { origin: 'https://page.example' } }, 403],
    [{ headers: { 'content-length': 33 * 1024 * 1024 } }, 413],
    [{ body: '{' }, 400],
    [{ method: 'GET' }, 405],
    [{}, 200],
  ])
    expect(await statusOf(server, changes), JSON.stringify(changes)).toBe(status);
  expect(await statusOf({ token, url: `${server.url}x` }, {})).toBe(404);

  const second = await twin(['mcp', '--http', '--port', new URL(server.url).port]);
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Choose another --port') });
});

test.each([
  ['127.0.0.1', { host: 'LOCALHOST:1', origin: 'http://127.0.0.1:2' }, undefined],
  ['127.0.0.1', { host: '[::1]:1' }, undefined],
  ['127.0.0.1', { host: 'twin.example', origin: 'https://twin.example' }, undefined],
  ['127.0.0.1', { host: 'localhost.page.example' }, 403],
  ['127.0.0.1', { host: 'page.example@localhost' }, 403],
  ['127.0.0.1', { host: '192.0.2.1' }, 403],
  ['127.0.0.1', { host: 'localhost', origin: 'null' }, 403],
  ['127.0.0.1', {}, 403],
  ['0.0.0.0', { host: '192.0.2.1:1' }, undefined],
  ['0.0.0.0', { host: '192.0.2.1:1', origin: 'http://192.0.2.2' }, 403],
  ['0.0.0.0', { host: 'page.example' }, 403],
])('on %s, %j is answered with %s', (host, headers, status) => {
  const settings = { host, token: 't', serverNames: ['twin.example'] };
  expect(refusalOf({ authorization: 'Bearer t', ...headers }, settings)?.status).toBe(status);
});

test("the host's commands, paths, credentials and network are off by default", async () => {
  let connections = 0;
  const listener = createServer().on('connection', (socket) => socket.destroy(void connections++));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  const link = { capsule: `https://127.0.0.1:${listener.address().port}/c.json` };
  const client = await httpClient(await start());
  const capsule = '{}';
  for (const [tool, args, option] of [
    ['capture_environment', { command: ['true'] }, 'capture'],
    ['inspect_capsule', { capsule: 'c.json' }, 'paths'],
    ['inspect_capsule', { capsule, cwd: scratch() }, 'paths'],
    ['replay_capsule', { capsule, repo: scratch() }, 'paths'],
    ['replay_capsule', { capsule, repo: `file://${scratch()}` }, 'paths'],
    ['verify_fix', { capsule, worktree: '.' }, 'paths'],
    ['verify_fix', { capsule, package: 'a=b' }, 'paths'],
    ['replay_capsule', { capsule, registryAuth: true }, 'private'],
    ['replay_capsule', { capsule, allowHost: ['db.example'] }, 'private'],
    ['replay_capsule', { capsule, backend: 'solari' }, 'private'],
  ])
    expect(await call(client, tool, args)).toMatchObject({
      isError: true,
      text: expect.stringContaining(`--allow-${option}`),
    });
  expect((await call(client, 'inspect_capsule', link)).isError).toBe(true);
  expect(connections).toBe(0);

  const trusted = await httpClient(await start({ args: ['--allow-private'] }));
  await call(trusted, 'inspect_capsule', link);
  expect(connections).toBeGreaterThan(0);
});

test('clients of both SDKs share one queue, and a lost connection loses no run', async () => {
  const server = await start({ args: ['--allow-capture', '--max-runs', '1', '--max-queue', '1'] });
  const [leaver, stayer] = await Promise.all([1, 2].map((generation) => httpClient(server, { generation })));
  const { command, started, release, pids } = heldCommand();
  const capture = (out) => call(stayer, 'capture_environment', { command, out, waitSeconds: 0 });
  const lost = call(leaver, 'capture_environment', { command, out: 'a.json' }).catch(() => 'lost');
  await started();
  await leaver.close();
  expect(await lost).toBe('lost');

  const [joined, queued] = [await capture('a.json'), await capture('b.json')];
  expect([joined, queued].map(({ data }) => data.step)).toEqual([
    'run the command on the host',
    'wait for a free slot',
  ]);
  expect(await capture('c.json')).toMatchObject({
    isError: true,
    text: expect.stringContaining('the queue is full'),
  });
  const waits = Array.from({ length: 50 }, (_, index) => [joined, queued][index % 2].data.runId).map(
    async (runId) =>
      expect((await callToEnd(stayer, 'get_run', { runId })).data).toMatchObject({ runId, status: 'done' }),
  );
  release();
  await Promise.all(waits);
  expect(pids()).toHaveLength(2);
});

test('SIGTERM ends the runs, records that, and exits 130', async () => {
  const env = { TWIN_HOME: scratch() };
  const server = await start({ args: ['--allow-capture'], env });
  const { command, started, pids } = heldCommand();
  const { data } = await call(await httpClient(server), 'capture_environment', { command, waitSeconds: 0 });
  await started();
  server.child.kill();
  expect(await server.child).toMatchObject({ exitCode: 130, stdout: '' });
  expect(() => process.kill(pids()[0], 0)).toThrow('ESRCH');
  expect((await twin(['logs', data.runId], { env })).stdout).toContain('The run was cancelled.');
});
