import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { loopbackCertificate } from '../../support/certificate.js';
import { fork, sh } from '../../support/machines.js';
import { scratch, twin, writeFiles } from '../../support/twin.js';
import { engineSuite } from './support/engine-suite.js';
import { backendWith, settings } from './support/scenarios.js';
import { relayTo } from './support/services.mjs';

const engine = engineSuite('docker');

test('reaches an engine through a context with TLS, and refuses a stranger at that address', async () => {
  const [own, other] = [await certificates(), await certificates()];
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => readFileSync(join(own, name)));
  const door = await relayTo(engine().socketPath, (serve) =>
    createServer({ cert, key, ca: cert, requestCert: true }, serve),
  );
  onTestFinished(door.cut);
  const host = `tcp://127.0.0.1:${door.port}`;
  const env = { DOCKER_CONFIG: scratch(), DOCKER_HOST: '', DOCKER_CONTEXT: '' };
  const endpoint = `host=${host},ca=${own}/ca.pem,cert=${own}/cert.pem,key=${own}/key.pem`;
  await execa('docker', ['context', 'create', 'far', '--docker', endpoint], { env });

  const backend = await backendWith({ ...env, DOCKER_CONTEXT: 'far' });
  expect((await sh(await fork(backend), 'echo there')).output).toBe('there\n');

  const wary = await backendWith({ DOCKER_HOST: host, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: other });
  await expect(wary.system()).rejects.toThrow(/self.signed certificate/);
});

test("reaches an engine through the user's ssh, and lets the process end", async () => {
  // It stands in for the login alone: the command that it is given really runs.
  const ssh = `#!/bin/sh
    [ "$1 $2 $3 $4 $5 $6 $7" = "-T -l me -p 2222 -- far" ] || { echo "Permission denied" >&2; exit 255; }
    shift 7; DOCKER_HOST=unix://${engine().socketPath} exec "$@"`;
  const bin = writeFiles(scratch(), { ssh });
  chmodSync(join(bin, 'ssh'), 0o755);
  const doctor = (DOCKER_HOST) =>
    twin(['doctor', '--backend=docker'], settings(bin, { DOCKER_HOST, PATH: `${bin}:${process.env.PATH}` }));
  expect((await doctor('ssh://me@far:2222')).stdout).toContain('Started a machine');
  expect((await doctor('ssh://you@far')).stdout).toContain('does not answer (Permission denied)');
});

async function certificates() {
  const { cert } = (await loopbackCertificate()).tls;
  return writeFiles(scratch(), { 'ca.pem': cert, 'cert.pem': cert, 'key.pem': cert });
}
