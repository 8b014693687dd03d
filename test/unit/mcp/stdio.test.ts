import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { call, callToEnd, heldCommand, stdioClient } from '../../support/mcp.js';
import { checkout, makeRepo, scratch, twin, writeFiles } from '../../support/twin.js';

const failing = [process.execPath, '-e', 'throw new Error("broken in " + process.env.TZ)'];
const initialize = {
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};
const lines = (...requests) =>
  requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join('');

test('mcp.json starts a server that needs no backend, survives a bad line and writes only protocol', async () => {
  const { command, args } = JSON.parse(readFileSync(join(checkout, 'mcp.json'), 'utf8')).mcpServers.twin;
  const input = `not json\n${lines(initialize, { method: 'tools/list' })}`;
  const { stdout } = await execa(command, args, {
    cwd: checkout,
    input,
    lines: true,
    env: { TWIN_BACKEND: 'none' },
  });
  const [hello, list] = stdout.map((line) => JSON.parse(line)).sort((a, b) => a.id - b.id);
  expect(stdout).toHaveLength(2);
  expect(hello.result).toMatchObject({
    serverInfo: { name: 'twin' },
    instructions: expect.stringContaining('verify_fix'),
  });
  expect(list.result.tools.map(({ name }) => name)).toContain('replay_capsule');
});

test.each([1, 2])('a client of SDK %i captures, inspects and compares', async (generation) => {
  const project = await makeRepo({ 'notes.json': '{}' });
  const client = await stdioClient({
    generation,
    env: { TWIN_HOME: scratch(), CLAUDE_PROJECT_DIR: project },
  });
  const capture = (zone, out) =>
    callToEnd(client, 'capture_environment', { command: failing, env: [`TZ=${zone}`], out });

  const { data, text, links } = await capture('Asia/Tokyo');
  expect(data).toMatchObject({
    status: 'done',
    outcome: 'fail',
    origin: 'mcp',
    path: join(project, 'twin-capsule.json'),
  });
  for (const form of [text, data.summary])
    expect(form).toMatch(/broken in Asia\/Tokyo[\s\S]*MCP server's environment/);
  const json = (await client.readResource({ uri: links[0] })).contents[0].text;
  expect(json).toBe(readFileSync(data.path, 'utf8'));

  for (const capsule of ['twin-capsule.json', json, JSON.parse(json)])
    expect((await call(client, 'inspect_capsule', { capsule })).data.summary).toBe(data.summary);

  await capture('UTC', 'utc.json');
  const compared = await call(client, 'inspect_capsule', { capsule: json, other: 'utc.json' });
  expect(compared.data.differences).toContainEqual(
    expect.objectContaining({ category: 'timezone', a: 'Asia/Tokyo' }),
  );

  const names = Array.from({ length: 600 }, (_, index) => `A${index}`);
  const crowded = JSON.parse(readFileSync(join(project, 'utc.json'), 'utf8'));
  crowded.resolved.node = Object.fromEntries(names.map((name) => [name, ['1.0.0']]));
  for (const name of names) crowded.env[name] = { state: 'set' };
  const crowd = await call(client, 'inspect_capsule', { capsule: json, other: JSON.stringify(crowded) });
  expect(crowd.data.differences).toEqual(expect.arrayContaining(compared.data.differences));
  expect(crowd.data.differenceCount).toBe(compared.data.differenceCount + 1200);

  expect(await capture('UTC', 'notes.json')).toMatchObject({
    isError: true,
    text: expect.stringContaining('not a capsule'),
  });
  expect(readFileSync(join(project, 'notes.json'), 'utf8')).toBe('{}');
});

test('a call that cannot be carried out says why, as text', async () => {
  const client = await stdioClient({ env: { TWIN_HOME: scratch() } });
  for (const [tool, args, message] of [
    [
      'replay_capsule',
      { capsule: 'c.json', wait_seconds: 1 },
      'unknown argument "wait_seconds" (did you mean "waitSeconds"?)',
    ],
    ['replay_capsule', {}, 'argument "capsule": it is required'],
    ['replay_capsule', { capsule: 'c.json', env: ['TZ'] }, 'not NAME=value'],
    ['verify_fix', { capsule: 'c.json', patch: 'x', ref: 'y' }, 'exactly one fix'],
    ['verify_fix', { capsule: 'c.json', patch: 'fix.patch' }, 'the text of a diff, not a path'],
    ['inspect_capsule', { capsule: '{"twin":99}' }, 'Upgrade twin'],
    ['inspect_capsule', { capsule: '/dev/stdin' }, 'cannot read the capsule'],
    ['get_run', { runId: '../../x' }, 'there is no run'],
  ])
    expect(await call(client, tool, args)).toMatchObject({
      isError: true,
      data: undefined,
      text: expect.stringContaining(message),
    });
  await expect(call(client, 'replay', {})).rejects.toMatchObject({ code: -32602 });
  await expect(client.readResource({ uri: 'twin://runs/00000000/log' })).rejects.toMatchObject({
    code: -32602,
  });
  await expect(client.getPrompt({ name: 'fix_and_verify' })).rejects.toMatchObject({ code: -32602 });
  const { messages } = await client.getPrompt({
    name: 'reproduce_issue',
    arguments: { capsule: 'bug.json' },
  });
  expect(messages[0].content.text).toContain('"bug.json"');
});

test('a run outlives a cancelled request and its wait, and the same call joins it until the clone changes', async () => {
  const cwd = await makeRepo({ 'a.js': '' });
  const client = await stdioClient({ cwd, args: ['--max-runs', '2'], env: { TWIN_HOME: scratch() } });
  const { command, started, release, pids } = heldCommand();
  const impatience = new AbortController();
  const progress = [];
  const options = { signal: impatience.signal, onprogress: (update) => progress.push(update) };
  const abandoned = client.callTool(
    { name: 'capture_environment', arguments: { command } },
    undefined,
    options,
  );
  await started();
  await expect
    .poll(() => progress.at(-1)?.message, { timeout: 30_000 })
    .toContain('run the command on the host');
  impatience.abort();
  await expect(abandoned).rejects.toThrow();

  const { data, text } = await call(client, 'capture_environment', { command, waitSeconds: 0 });
  expect(data).toMatchObject({ status: 'running', step: 'run the command on the host' });
  expect(progress.at(-1).message).toContain(data.runId);
  expect(text).toContain(`Next: Call get_run with {"runId":"${data.runId}"}`);

  writeFiles(cwd, { 'a.js': 'edited' });
  const second = await call(client, 'capture_environment', { command, waitSeconds: 0 });
  expect(second.data.runId).not.toBe(data.runId);
  await started(2);
  release();
  for (const { runId } of [data, second.data])
    expect((await callToEnd(client, 'get_run', { runId })).data).toMatchObject({
      status: 'done',
      outcome: 'fail',
    });
  expect(pids()).toHaveLength(2);
});

test("get_run cancels another process's run, and reports one whose process died", async () => {
  const env = { TWIN_HOME: scratch() };
  const [owner, other] = await Promise.all([stdioClient({ env }), stdioClient({ env })]);
  const start = async ({ command, started }) => {
    const { data } = await call(owner, 'capture_environment', { command, waitSeconds: 0 });
    await started();
    return data.runId;
  };
  const [cancelled, orphaned] = [heldCommand(), heldCommand()];
  expect((await call(other, 'get_run', { runId: await start(cancelled), cancel: true })).data.status).toBe(
    'cancelled',
  );
  expect(() => process.kill(cancelled.pids()[0], 0)).toThrow('ESRCH');

  const runId = await start(orphaned);
  process.kill(owner.transport.pid, 'SIGKILL');
  orphaned.release();
  expect(await call(other, 'get_run', { runId })).toMatchObject({
    isError: true,
    text: expect.stringContaining('its process died'),
  });
});

test('a run ends by itself after its client has gone, and its log reads in pages', async () => {
  const env = { TWIN_HOME: scratch() };
  const script =
    "setTimeout(() => { console.log(`${'\"é<'.repeat(60)}\\n`.repeat(100)); process.exitCode = 1; }, 500)";
  const params = {
    name: 'capture_environment',
    arguments: { command: [process.execPath, '-e', script], waitSeconds: 0 },
  };
  const server = await twin(['mcp'], {
    env,
    cwd: scratch(),
    input: lines(initialize, { method: 'tools/call', params }),
    lines: true,
  });
  const { runId } = JSON.parse(server.stdout[1]).result.structuredContent;
  expect(server.exitCode).toBe(0);

  const client = await stdioClient({ env });
  expect((await call(client, 'get_run', { runId })).data).toMatchObject({ status: 'done', exitCode: 1 });
  const pages = [];
  for (let logOffset = 0; logOffset !== undefined; logOffset = pages.at(-1).nextLogOffset)
    pages.push((await call(client, 'get_run', { runId, logOffset })).data);
  const { contents } = await client.readResource({ uri: `twin://runs/${runId}/log` });
  expect(pages.length).toBeGreaterThan(3);
  expect(pages.map(({ log }) => log).join('')).toBe(contents[0].text);
});
