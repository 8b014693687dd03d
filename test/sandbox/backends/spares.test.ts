import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { openBackend } from '../../../src/backends/index.js';
import { readJson } from '../../../src/support/json-file.js';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { buildLayer, built, eventually, fork, listen, node, sh } from '../../support/machines.js';
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { patchFor, scratch, twin, writeFiles } from '../../support/twin.js';

let home: string;
let backend: Awaited<ReturnType<typeof openBackend>>;

beforeEach(async () => {
  home = scratch();
  vi.stubEnv('TWIN_HOME', home);
  backend = await openBackend('local');
  await backend.system();
});

function spareIds() {
  const folder = join(home, 'cache/local/leases');
  return readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readJson(join(folder, name)) ?? [])
    .flatMap(({ id, state }) => (state === 'spare' ? id : []));
}

/** A server starts its spares one by one after it has answered, and their number varies with the run. */
async function settledSpares() {
  let ids = [];
  await vi.waitUntil(
    () => {
      const before = ids;
      ids = spareIds();
      return ids.length > 0 && ids.join() === before.join();
    },
    { timeout: 60_000, interval: 1000 },
  );
  return ids;
}

async function spareOf(spec) {
  await backend.prefork({ layers: [], network: offline, purpose: 'attempt', runId: 'earlier', ...spec }, 1);
  onTestFinished(() => backend.endRun('earlier'));
  return spareIds()[0];
}

test('a spare is unlisted until a run takes it, and serves once', async () => {
  const id = await spareOf({});
  expect(await backend.list()).toEqual([]);
  const machine = await fork(backend, { runId: 'later' });
  expect(await backend.list()).toEqual([{ id, runId: 'later', state: 'running' }]);
  await sh(machine, 'touch left');
  expect((await sh(await fork(backend), 'ls')).output).toBe('');
});

test('a spare has the network of the run that takes it', async () => {
  const listener = await listen();
  const host = `127.0.0.1:${listener.port}`;
  const allowed = { ...offline, allowedHosts: [host] };
  const reaches = async (started, taken) => {
    const id = await spareOf({ network: started });
    const machine = await fork(backend, { network: taken });
    expect(machine.id).toBe(id);
    await node(machine, `fetch('http://${host}/').catch(() => {})`);
    return listener.connections > 0;
  };
  expect(await reaches(allowed, offline)).toBe(false);
  expect(await reaches(offline, allowed)).toBe(true);
});

test.each([{ timeZone: 'Asia/Tokyo' }, { cpus: 1 }, { superuser: true }, { purpose: 'keep' }])(
  'a fork with %j misses a plain spare',
  async (other) => {
    const id = await spareOf({});
    expect((await fork(backend, other)).id).not.toBe(id);
    expect(spareIds()).toEqual([id]);
  },
);

test('a layer or a supply that was built again misses its spare', async () => {
  const key = await buildLayer(backend, 'echo old > built');
  const hostPath = writeFiles(join(home, 'cache/supplies/tool'), { version: 'old\n' });
  const layers = [{ kind: 'supplied', key: 'tool', hostPath, guestPath: '/opt/twin/tool' }, built(key)];
  const read = async () =>
    (await sh(await fork(backend, { layers }), 'cat built /opt/twin/tool/version')).output;
  await spareOf({ layers });
  await buildLayer(backend, 'echo new > built', { key });
  expect(await read()).toBe('new\nold\n');
  await spareOf({ layers });
  await sh(await fork(backend), 'true');
  rmSync(hostPath, { recursive: true });
  writeFiles(hostPath, { version: 'new\n' });
  expect(await read()).toBe('new\nnew\n');
});

test("a server's next verdict runs on spares, which hold neither the cache nor the server", async () => {
  const cwd = await makeBugRepo();
  const env = { TWIN_HOME: home };
  const capsule = await captureIn(cwd, { env: { TZ: 'UTC' }, argv: ['sh', '-c', 'grep getUTC day.js'] });
  const client = await stdioClient({ cwd, env });
  const verify = async (text) => {
    const patch = readFileSync(await patchFor(cwd, { 'day.js': text }), 'utf8');
    return (await callToEnd(client, 'verify_fix', { capsule, patch, attempts: 1, noRelated: true })).data;
  };
  await verify(mended);
  const ready = await settledSpares();
  const next = await verify('// Empty.\n');
  expect([next.outcome, ready.includes(next.machineId)]).toEqual(['still-failing', true]);

  expect(await settledSpares()).not.toContain(next.machineId);
  expect((await twin(['stop'], { env })).stdout).toContain('No twin machines running.');
  await twin(['cache', 'prune'], { env });
  expect((await reportOf(['cache'], { env })).entries).toEqual([]);
  expect((await verify(mended)).outcome).toBe('fixed');
  await eventually(() => spareIds().length).toBeGreaterThan(0);
  await client.close();
  await eventually(spareIds).toEqual([]);
});
