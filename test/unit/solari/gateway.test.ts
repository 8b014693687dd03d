import { describe, expect, test } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { accountFrom } from '../../../src/backends/solari/account.js';
import { openControl } from '../../../src/backends/solari/control.js';
import { createSolariBackend } from '../../../src/backends/solari/index.js';
import { createSandbox, expireWhenIdle, killSandbox } from '../../../src/backends/solari/sandboxes.js';
import { explain } from '../../../src/support/errors.js';
import { gatewayForTest } from '../../support/solari/gateway.js';

const spec = { layers: [], network: offline, purpose: 'attempt', runId: 'b2' };
const failureOf = (work) => work.then(() => 'no failure', explain);

async function setUp(options) {
  const gateway = await gatewayForTest(options);
  const create = (id = 'a1') => createSandbox(accountFrom(gateway.env), { id, runId: 'b2', state: 'kept' });
  const sent = (method) => gateway.requests.filter((request) => request.method === method);
  return { gateway, create, sent, backend: createSolariBackend(gateway.env) };
}

describe('settings', () => {
  const SOLARI_BASE_URL = 'http://127.0.0.1:1';

  test.each([
    [{ SOLARI_BASE_URL }, 'needs a key'],
    [{ SOLARI_BASE_URL, SOLARI_API_KEY: 'two\nlines' }, 'a character that no key has'],
    [{ SOLARI_BASE_URL: 'http://gateway.example', SOLARI_API_KEY: 'k' }, 'not an https:// address'],
    [{ SOLARI_BASE_URL: 'nonsense', SOLARI_API_KEY: 'k' }, 'not an https:// address'],
  ])('refuses %j', (env, message) => {
    expect(() => accountFrom(env)).toThrow(message);
  });

  test('takes values as people paste them', () => {
    const env = { SOLARI_API_KEY: 'k\r\n', SOLARI_BASE_URL: `${SOLARI_BASE_URL}/v/\r` };
    expect(accountFrom(env)).toEqual({ key: 'k', baseUrl: `${SOLARI_BASE_URL}/v` });
  });

  test('a refused key is not tried again, nor shown', async () => {
    const { gateway } = await setUp();
    const backend = createSolariBackend({ ...gateway.env, SOLARI_API_KEY: 'mistaken' });
    expect(await failureOf(backend.system())).toBe(
      'Solari refused the key (401 Invalid key Bearer …). Check SOLARI_API_KEY.',
    );
    expect(gateway.requests).toHaveLength(1);
  });
});

describe('creating', () => {
  test('makes one sandbox through a busy gateway and a lost reply, to expire by kill', async () => {
    const { gateway, create, sent } = await setUp({ maxSandboxes: 5 });
    gateway.nextReplies.push([503, 'no capacity', { 'retry-after': '0' }], [500, { retryable: true }]);
    gateway.faults.loseCreateReply = 1;
    const sandbox = await create();
    expect(gateway.sandboxes).toHaveLength(1);
    expect(sent('POST')).toHaveLength(4);
    expect(new Set(sent('POST').map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
    expect(sent('POST')[0].body).toMatchObject({ timeoutMs: 180_000, lifecycle: { onTimeout: 'kill' } });
    await killSandbox(sandbox);
  });

  test('gives up after six attempts, and kills the sandbox whose replies were all lost', async () => {
    const { gateway, create, sent } = await setUp();
    gateway.faults.loseCreateReply = 100;
    expect(await failureOf(create())).toContain('Solari cannot be reached');
    expect(sent('POST')).toHaveLength(6);
    expect(gateway.sandboxes).toMatchObject([{ isAlive: false }]);
  });

  test.each([
    [429, { code: 'ConcurrencyLimitExceeded', retryable: true }, 'no more sandboxes at once'],
    [429, 'slow down', 'no more sandboxes at once'],
    [402, { code: 'InsufficientCredit' }, 'plan and credit'],
    [400, { code: 'ValidationError', error: 'memMb is too large' }, '400 memMb is too large'],
    [500, { code: 'InternalError' }, '500 InternalError'],
    [200, '<html>', 'named no sandbox'],
  ])('does not repeat after %i %j', async (status, body, message) => {
    const { gateway, create, sent } = await setUp();
    gateway.nextReplies.push([status, body]);
    expect(await failureOf(create())).toContain(message);
    expect(sent('POST')).toHaveLength(1);
  });

  test('does not repeat a POST that has no idempotency key, and hides the signed id', async () => {
    const { gateway, create } = await setUp();
    const sandbox = await create();
    gateway.nextReplies.push([503, { error: `${sandbox.sandboxId} is away` }]);
    expect(await failureOf(expireWhenIdle(sandbox, 1000))).toContain('503 … is away');
    await killSandbox(sandbox);
  });
});

describe('connecting', () => {
  test('dials again after a refused upgrade and a socket that drops at once', async () => {
    const { gateway, create } = await setUp();
    const sandbox = await create();
    Object.assign(gateway.faults, { refuseUpgrade: 1, dropFirstRequest: 1 });
    const control = await openControl(sandbox);
    expect(await control.call('fs.stat', { path: '/' })).toMatchObject({ dir: true });
    await killSandbox(sandbox);
    await expect(control.call('fs.stat', { path: '/' })).rejects.toMatchObject({ code: 'machine-lost' });
  });

  test('kills a sandbox that it cannot connect to', async () => {
    const { gateway, backend } = await setUp();
    gateway.faults.refuseUpgrade = 3;
    await expect(backend.fork(spec)).rejects.toMatchObject({ code: 'machine-lost' });
    expect(gateway.sandboxes).toMatchObject([{ isAlive: false }]);
  });

  test('kills a sandbox that was being made when the run was stopped', async () => {
    const { gateway, backend } = await setUp();
    const controller = new AbortController();
    const forking = backend.fork({ ...spec, signal: controller.signal });
    controller.abort();
    await expect(forking).rejects.toMatchObject({ name: 'AbortError' });
    expect(gateway.sandboxes).toMatchObject([{ isAlive: false }]);
  });
});

describe('listing and stopping', () => {
  test("lists every page, without the killed and without another key's", async () => {
    const { gateway, create, backend } = await setUp({ maxSandboxes: 5 });
    for (const id of ['a1', 'a2', 'a3', 'a4']) await create(id);
    gateway.sandboxes[1].body.metadata.twin = 'another';
    await Promise.all([backend.stop('a1'), backend.stop('a2')]);
    expect(await backend.list()).toEqual(['a3', 'a4'].map((id) => ({ id, runId: 'b2', state: 'kept' })));
    expect(gateway.living()).toHaveLength(3);
    for (const sandbox of gateway.living()) await sandbox.kill();
  });

  test('kills again when a DELETE did nothing, even if the sandbox was missed once', async () => {
    const { gateway, create, sent, backend } = await setUp();
    await create();
    Object.assign(gateway.faults, { ignoreDelete: 2, hideLiving: 1 });
    await backend.stop('a1');
    expect(gateway.living()).toEqual([]);
    expect(sent('DELETE')).toHaveLength(3);
  });

  test('says so when a stop cannot be confirmed', async () => {
    const { gateway, create } = await setUp();
    const sandbox = await create();
    gateway.nextReplies.push([500, 'broken'], [500, 'broken']);
    expect(await failureOf(killSandbox(sandbox))).toMatch(
      /^machine a1 may still be running, and billed.*`twin stop --backend solari a1`/,
    );
    await killSandbox(sandbox);
  });
});
