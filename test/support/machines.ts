import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { offline } from '../../src/backends/backend.js';
import { guestPaths, systemPath } from '../../src/support/guest-paths.js';

export const guestEnv = { PATH: systemPath.join(':'), HOME: guestPaths.home };
export const unique = () => randomBytes(8).toString('hex');
export const built = (key) => ({ kind: 'built', key });
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 50 });

/** A machine that is stopped when the test ends. */
export async function fork(backend, spec = {}) {
  const machine = await backend.fork({
    layers: [],
    network: offline,
    purpose: 'attempt',
    runId: 'c0ffee00',
    ...spec,
  });
  onTestFinished(async () => {
    await machine.stop();
    if (spec.purpose === 'keep') await backend.stop(machine.id);
  });
  return machine;
}

export async function run(machine, argv, command = {}) {
  const chunks = [];
  const onOutput = (chunk) => chunks.push(chunk);
  const defaults = { cwd: guestPaths.repo, env: guestEnv, timeoutMs: 120_000, onOutput };
  const result = await machine.run({ argv, ...defaults, ...command });
  return { ...result, output: Buffer.concat(chunks).toString() };
}

export const sh = (machine, script, command) => run(machine, ['sh', '-c', script], command);
export const node = (machine, script, command) => run(machine, [guestPaths.node, '-e', script], command);

/** Builds a layer with a script, and answers its key. */
export async function buildLayer(backend, script, { below = [], key = unique() } = {}) {
  const machine = await fork(backend, { purpose: 'build', layers: below.map(built) });
  expect(await sh(machine, script)).toMatchObject({ exitCode: 0 });
  await machine.commit(key, { title: 'a layer', notes: [] });
  return key;
}

/** A web server on the host's loopback that counts its connections and answers with what it was sent. */
export async function listen() {
  const server = createServer((request, response) => {
    response.write(`${request.method} ${request.url} `);
    request.pipe(response);
  });
  const listener = { port: 0, connections: 0 };
  server.on('connection', () => listener.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return Object.assign(listener, { port: server.address().port });
}

/** The host's processes that have this text in their command line. */
export function processesWith(text) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
    } catch {
      return false;
    }
  });
}
