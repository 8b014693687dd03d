import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Backend, offline } from '../../../src/backends/backend.js';
import { openBackend } from '../../../src/backends/index.js';
import { installDriver } from '../../support/backend-driver.js';
import {
  buildLayer,
  built,
  eventually,
  fork,
  listen,
  node,
  processesWith,
  sh,
  unique,
} from '../../support/machines.js';
import { scratch, writeFiles } from '../../support/twin.js';

// Spaces, commas and colons mean something to mount, and the length is past what a socket's path may have.
const home = join(scratch(), `a, b:c${'x'.repeat(100)}`);
const folders = join(home, 'cache/local/folders');
let backend: Backend;
let driver: string;

beforeAll(async () => {
  process.env.TWIN_HOME = home;
  backend = await openBackend('local');
  driver = await installDriver(scratch());
});
afterEach(() => {
  vi.unstubAllEnvs();
});

describe('the system that a machine sees', () => {
  test("is read-only, and its root is not the host's", async () => {
    const machine = await fork(backend);
    const script =
      'for path in / /usr/bin /etc /etc/hosts /dev /opt/twin/runtime /proc/sys/kernel/core_pattern /tmp /var/tmp /dev/shm; do test -w $path && echo $path; done; id -u; touch mine';
    expect((await sh(machine, script)).output).toBe('/tmp\n/var/tmp\n/dev/shm\n0\n');
    expect(statSync(join(folders, machine.id, 'upper/twin/repo/mine')).uid).not.toBe(0);
    expect((await sh(machine, 'cat /proc/cmdline /proc/1/environ /proc/1/cmdline')).output).not.toContain(
      'cache',
    );
  });

  test('is enough for real programs', async () => {
    const machine = await fork(backend, { cpus: 1 });
    const script =
      'whoami; getent services ssh | cut -c1-3; echo a b | awk "{print \\$2}"; nproc; twin-unprivileged whoami';
    expect((await sh(machine, script)).output).toBe('root\nssh\nb\n1\ntwin\n');
    expect((await node(machine, 'console.log(new WebAssembly.Memory({ initial: 1 }).grow(1))')).output).toBe(
      '1\n',
    );
  });

  test('has none of the descriptors that twin was started with', async () => {
    const folder = writeFiles(scratch(), { canary: 'leaked' });
    const look = 'run::cat /proc/*/fd/200/canary 2>/dev/null; echo looked';
    const started = ['-c', 'exec "$@" 200<"$0"', folder, process.execPath, driver, look];
    chmodSync(folder, 0o755);
    expect((await execa('bash', started)).stdout).toBe('looked');
  });

  test("has none of the kernel's key rings", async () => {
    const keyctl = process.arch === 'x64' ? 250 : 219;
    const asked = await sh(await fork(backend), `perl -e 'syscall(${keyctl}, 0, -3, 0); print $! + 0'`);
    expect(asked.output).toBe('38');
  });
});

describe('limits', () => {
  test.each([
    [
      'memory',
      'TWIN_MAX_MEMORY_MB',
      150,
      `/opt/twin/runtime/node -e 'kept = Buffer.alloc(2e8, 1); setTimeout(() => {}, 6e4)'`,
    ],
    ['processes', 'TWIN_MAX_PROCESSES', 40, 'for i in $(seq 60); do sleep 60 & done; wait'],
    ['output', 'TWIN_MAX_OUTPUT_MB', 2, 'yes'],
    ['disk', 'TWIN_MAX_DISK_MB', 4, 'for i in $(seq 30); do head -c 5000000 /dev/zero > $i; sleep 1; done'],
  ])('too much %s ends the command, and not the machine', async (exceeded, variable, limit, script) => {
    vi.stubEnv(variable, String(limit));
    const machine = await fork(backend);
    const { output, ...result } = await sh(machine, script);
    expect(result).toMatchObject({ exceeded, exitCode: null, timedOut: false });
    expect(output.length).toBeLessThanOrEqual(2 * 1024 * 1024);
    await eventually(async () => (await sh(machine, 'echo alive')).output).toBe('alive\n');
  });
});

describe('the network', () => {
  test('offline, a name fails at once and is reported', async () => {
    const machine = await fork(backend);
    const lookup = "require('dns').lookup('wanted.test', (error) => console.log(error.code))";
    expect((await node(machine, lookup)).output).toBe('ENOTFOUND\n');
    expect(machine.refusedHosts()).toEqual(['wanted.test']);
  });

  test("reaches a registry by name through the user's proxy, whether or not the program knows of proxies", async () => {
    const registry = await listen();
    const asked = [];
    const upstream = createServer().on('connect', (request, client) => {
      asked.push(request.url);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client
        .on('error', () => {})
        .pipe(connect(registry.port, '127.0.0.1'))
        .on('error', () => {})
        .pipe(client);
    });
    await once(upstream.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void upstream.close());
    for (const name of ['http_proxy', 'https_proxy'])
      vi.stubEnv(name, `http://127.0.0.1:${upstream.address().port}`);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    const network = { ...offline, registries: ['http://registry.test:8080/npm/'] };

    const attempt = await fork(backend, { network });
    const post = `fetch('http://registry.test:8080/big', { method: 'POST', body: 'x'.repeat(3e6) })
      .then((response) => response.text()).then((text) => { console.log(text.length, process.env.http_proxy); process.exit(); })`;
    expect((await node(attempt, post)).output).toBe('3000010 undefined\n');

    const build = await fork(backend, { network, purpose: 'build' });
    const tunnels = `const { hostname: host, port } = new URL(process.env.https_proxy);
      const ask = (path) => new Promise((resolve) => require('http').request({ host, port, path, method: 'CONNECT' })
        .on('connect', (response) => resolve(response.statusCode)).end());
      (async () => { console.log(await ask('registry.test:8080'), await ask('registry.test:22'), await ask('x')); process.exit(); })()`;
    expect((await node(build, tunnels)).output).toBe('200 403 502\n');
    expect(asked).toEqual(['registry.test:8080', 'registry.test:8080']);
    expect(build.refusedHosts()).toEqual(['registry.test']);
  });
});

describe('the cache', () => {
  test('a layer stays on the very folder that it was built on, and goes when that is removed', async () => {
    const lower = await buildLayer(backend, 'echo first > f');
    const upper = await buildLayer(backend, 'cp f g', { below: [lower] });
    await buildLayer(backend, 'echo second > f', { key: lower });
    const machine = await fork(backend, { layers: [built(lower), built(upper)] });
    expect((await sh(machine, 'cat f g')).output).toBe('first\nfirst\n');
    await machine.stop();
    await backend.removeLayer(lower);
    expect(await backend.findLayer(upper)).toBeNull();
    await expect(fork(backend, { layers: [built(lower)] })).rejects.toMatchObject({ code: 'layer-missing' });
  });

  test('a download can leave out the files that its machine has not changed', async () => {
    const key = await buildLayer(backend, 'echo old > kept; echo old > edited');
    const machine = await fork(backend, { layers: [built(key)] });
    await sh(machine, 'echo new > edited; echo new > added');
    const other = await fork(backend);
    const tar = machine.download(['/tmp/twin/repo'], { onlyChanged: true, modifiedMs: 4e12 });
    await other.upload({ archive: { into: '/', tar } });
    expect((await sh(other, 'grep -r . | sort')).output).toBe('added:new\nedited:new\n');
    expect((await sh(other, 'stat -c %Y added')).output).toBe('4000000000\n');
    await Promise.all([machine.stop(), other.stop()]);
    await backend.removeLayer(key);
  });

  test('eight processes build and use one key at once', async () => {
    const key = unique();
    const steps = [`build:${key}:echo $$ > a; cp a b`, `run:${key}:cmp a b && echo whole`];
    const results = await Promise.all(Array.from({ length: 8 }, () => execaNode(driver, steps)));
    expect(results.map(({ stdout }) => stdout)).toEqual(Array(8).fill('whole'));
    expect(await backend.removeLayer(key)).toBe(true);
    await eventually(() => readdirSync(folders)).toEqual([]);
  });

  test('a killed owner leaves no process, layer or folder', async () => {
    const key = unique();
    const script = `mkdir locked; touch locked/f; chmod 0 locked; setsid sh -c 'sleep 600; : ${key}' & echo up; wait`;
    const owner = execaNode(driver, [`build:${key}:${script}`], { reject: false });
    await once(owner.stdout, 'data');
    const [{ id }] = await backend.list();
    owner.kill('SIGKILL');
    await eventually(() => processesWith(key)).toEqual([]);
    expect(await backend.list()).toEqual([]);
    expect(await backend.findLayer(key)).toBeNull();
    expect(existsSync(join(folders, id))).toBe(false);
    await eventually(() => readdirSync(join(folders, '../trash'))).toEqual([]);
  });

  test('an owner that is killed while its machine starts leaves no process', async () => {
    // Twice this limit stands in the sandbox's command line.
    const limit = randomInt(500, 1000);
    for (const ms of [0, 2, 5, 10, 20, 40]) {
      const env = { DIE_AFTER_MS: String(ms), TWIN_MAX_PROCESSES: String(limit) };
      const owner = await execaNode(driver, ['run::true', 'run::sleep 600'], { env, reject: false });
      expect(owner.signal).toBe('SIGKILL');
    }
    await eventually(() => processesWith(`--nproc=${2 * limit}\0`)).toEqual([]);
  });

  test('a kept machine is reached although the path is long', async () => {
    const machine = await fork(backend, { purpose: 'keep' });
    await machine.keep(600_000);
    expect((await sh(await backend.attach(machine.id), 'echo here')).output).toBe('here\n');
  });
});
