import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch, twin } from '../../support/twin.js';

test('doctor starts a machine, exits by the default backend, and leaves a paid one alone', async () => {
  let connections = 0;
  const paid = createServer((socket) => socket.destroy(void connections++));
  await once(paid.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void paid.close());
  const env = {
    DOCKER_HOST: `unix://${join(scratch(), 'missing.sock')}`,
    KUBECONFIG: join(scratch(), 'missing'),
    SOLARI_API_KEY: 'unused',
    SOLARI_BASE_URL: `http://127.0.0.1:${paid.address().port}`,
  };
  const { exitCode, stdout } = await twin(['doctor'], { env });
  expect(stdout).toMatch(/^✓ local \(default\): ready\n {4}Started a machine: /m);
  expect({ exitCode, connections }).toEqual({ exitCode: 0, connections: 0 });
});

test('doctor names the cure where no sandbox can start', async () => {
  const tooOld = scratch();
  writeFileSync(join(tooOld, 'bwrap'), '#!/bin/sh\necho "bwrap: Unknown option $1" >&2\nexit 1\n', {
    mode: 0o755,
  });
  chmodSync(tooOld, 0o755);
  const env = { PATH: `${tooOld}:${process.env.PATH}`, TWIN_HOME: scratch() };
  const { exitCode, stdout } = await twin(['doctor', '--backend', 'local', '--json'], { env });
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'local', state: 'broken', detail: expect.stringMatching(/install.*bubblewrap/i) },
  ]);
  expect(exitCode).toBe(1);
});
