import { PassThrough } from 'node:stream';
import { afterAll, expect, test } from 'vitest';
import { createSolariBackend } from '../../../src/backends/solari/index.js';
import { backendContract } from '../../support/backend-contract.js';
import { buildLayer, built, fork, sh } from '../../support/machines.js';
import { Gateway } from '../../support/solari/gateway.js';
import { scratch } from '../../support/twin.js';

process.env.TWIN_HOME = scratch();
const gateway = await new Gateway({ maxSandboxes: 2 }).listen();
const backend = createSolariBackend(gateway.env);
afterAll(async () => {
  await backend.endRun('c0ffee00');
  await gateway.close();
});

backendContract('solari', () => backend);

test('one sandbox serves machine after machine, and none can spoil the next', async () => {
  const layers = [built(await buildLayer(backend, 'echo pristine > f'))];
  const first = await fork(backend, { layers });
  const places = '/tmp /var/tmp /dev/shm /run /etc /opt/twin /opt/twin/runtime /var/lib/twin /root /dev / .';
  await sh(
    first,
    `echo spoilt > f; for place in ${places}; do echo > $place/litter; done; setsid sleep 601 &`,
  );
  expect((await sh(first, 'cat /etc/shadow; ls /var/lib/twin/trees')).output).not.toMatch(
    /only-for-root|empty/,
  );
  await first.stop();

  const second = await fork(backend, { layers });
  expect(second.id).toBe(first.id);
  const look = `cat f; for place in ${places}; do ls $place/litter; done 2>/dev/null; grep -ls '60[1]' /proc/[0-9]*/cmdline`;
  expect((await sh(second, look)).output).toBe('pristine\n');
});

test('a later run gets the layers from the cache, in a sandbox of its own', async () => {
  const first = await buildLayer(backend, 'echo 1 > kept; echo 1 > gone');
  const layers = [first, await buildLayer(backend, 'rm gone; echo 2 > new', { below: [first] })].map(built);
  await backend.endRun('c0ffee00');
  expect(gateway.living()).toEqual([]);
  expect((await sh(await fork(backend, { layers }), 'ls; cat *')).output).toBe('kept\nnew\n1\n2\n');
});

test('a command that the kernel kills for memory says so', async () => {
  const machine = await fork(backend);
  const sandbox = gateway.living().find(({ body }) => body.metadata.machine === machine.id);
  const { countMemoryKill } = await sandbox.guest();
  const input = new PassThrough();
  const onOutput = () => {
    countMemoryKill();
    input.end('\n');
  };
  expect(await sh(machine, 'echo; read _; kill -KILL $$', { input, onOutput })).toMatchObject({
    exceeded: 'memory',
  });
});
