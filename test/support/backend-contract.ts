import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { create, extract } from 'tar';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { offline } from '../../src/backends/backend.js';
import { guestPaths } from '../../src/support/guest-paths.js';
import { buildLayer, built, eventually, fork, guestEnv, listen, node, run, sh, unique } from './machines.js';
import { scratch, writeFiles } from './twin.js';

const { repo } = guestPaths;
const size = { columns: 91, rows: 27 };

/** Prints the body that a request gets, or its error code. With `viaProxy` it goes to twin's proxy. */
const get = (url, viaProxy = false) => `
  const url = new URL(${JSON.stringify(url)});
  const proxy = ${viaProxy} && new URL(process.env.http_proxy);
  require('http')
    .get(proxy ? { host: proxy.hostname, port: proxy.port, path: url.href, agent: false } : url, (response) => {
      process.stdout.write(response.statusCode + ' ');
      response.pipe(process.stdout);
    })
    .on('error', (error) => console.log(error.code));`;

/**
 * What every backend must do. `open` answers the backend, and is called once. `sharesHostNetwork` is for a
 * stand-in service that cannot keep its machines off the host's loopback.
 */
export function backendContract(name, open, { sharesHostNetwork = false } = {}) {
  let backend: Awaited<ReturnType<typeof open>>;
  beforeAll(async () => {
    backend = await open();
  });

  describe(`${name}: commands`, () => {
    test('describes its system', async () => {
      const system = await backend.system();
      const machine = await fork(backend);
      expect((await node(machine, 'console.log(process.arch)')).output).toBe(`${system.arch}\n`);
      expect(system.capacity).toBeGreaterThan(0);
      expect((await backend.system()).id).toBe(system.id);
    });

    test('runs with exactly the given variables, folder and umask', async () => {
      const machine = await fork(backend);
      const env = { PATH: guestEnv.PATH, 'odd.name': 'a b\n$c' };
      expect((await run(machine, ['env'], { env })).output).toBe(`PATH=${env.PATH}\nodd.name=a b\n$c\n`);
      const where = await sh(machine, 'pwd; umask; cat; exit 3', { cwd: guestPaths.home, umask: 0o027 });
      expect(where).toMatchObject({ exitCode: 3, signal: null, output: `${guestPaths.home}\n0027\n` });
      expect(await sh(machine, 'kill -TERM $$')).toMatchObject({ exitCode: null, signal: 'SIGTERM' });
      expect(await run(machine, ['no-such-program'])).toMatchObject({ exitCode: 127 });
      expect(await sh(machine, 'git --version')).toMatchObject({ exitCode: 0 });
    });

    test('streams output in order, or apart, and takes input', async () => {
      const machine = await fork(backend);
      const script = 'echo a; echo b >&2; echo c > /dev/stdout; echo d > /dev/stderr';
      expect((await sh(machine, script)).output).toBe('a\nb\nc\nd\n');
      const errors = [];
      expect((await sh(machine, script, { onStderr: (chunk) => errors.push(chunk) })).output).toBe('a\nc\n');
      expect(errors.join('')).toBe('b\nd\n');

      const input = new Readable({ read() {} });
      const onOutput = () => input.push('4\n');
      expect(await sh(machine, 'echo asking; read code; exit $code', { input, onOutput })).toMatchObject({
        exitCode: 4,
      });
      expect((await sh(machine, 'head -c 5000000 /dev/zero')).output).toHaveLength(5_000_000);
    });

    test('leaves background processes running without waiting for them', async () => {
      const machine = await fork(backend);
      const { output } = await sh(machine, 'sleep 600 & echo $!');
      expect(await sh(machine, `kill -0 ${output}`)).toMatchObject({ exitCode: 0 });
    });

    test('ends a command and its children when time is up, and stays usable', async () => {
      const machine = await fork(backend);
      const script = 'trap "" TERM; setsid sleep 600 & echo $! > child; wait';
      expect(await sh(machine, script, { timeoutMs: 1500 })).toMatchObject({
        timedOut: true,
        exitCode: null,
      });
      const alive = 'grep -s "^State:.[^Z]" /proc/$(cat child)/status';
      await eventually(async () => (await sh(machine, alive)).output).toBe('');
    });

    test('runs on a terminal when asked', async () => {
      const machine = await fork(backend);
      const result = await sh(machine, 'test -t 0 && test -t 1 && seq 20000; exit 5', {
        terminal: { columns: 120, rows: 40 },
      });
      expect(result.exitCode).toBe(5);
      expect(result.output.endsWith('19999\r\n20000\r\n')).toBe(true);
    });

    test('sets the system zone without setting TZ', async () => {
      const machine = await fork(backend, { timeZone: 'Asia/Kathmandu' });
      expect((await sh(machine, 'date +%z; echo "${TZ-unset}"')).output).toBe('+0545\nunset\n');
      expect((await node(machine, 'console.log(new Date().getTimezoneOffset())')).output).toBe('-345\n');
    });
  });

  describe(`${name}: files and layers`, () => {
    test('uploads over whatever is in the way, and downloads', async () => {
      const machine = await fork(backend);
      await sh(machine, 'mkdir -p was-folder/x gone/x; echo > was-file; ln -s /tmp/twin/home was-link');
      const big = randomBytes(3_000_000);
      const source = writeFiles(scratch(), {
        'was-folder': 'a',
        'was-file/é x': 'b',
        'was-link/c': 'c',
        big,
      });
      symlinkSync('/etc/hosts', join(source, 'link'));
      const tar = await buffer(create({ cwd: source }, ['.']));
      await machine.upload({
        remove: [`${repo}/gone`, `${repo}/never-there`],
        archive: { into: repo, tar: Readable.from([tar]) },
        files: [{ path: `${repo}/new/run`, content: '#!/bin/sh\necho ran', mode: 0o755 }],
      });
      const check =
        'cat was-folder was-file/* was-link/c; new/run; readlink link; ls ~ gone 2>/dev/null; sha256sum big';
      const sum = createHash('sha256').update(big).digest('hex');
      expect((await sh(machine, check)).output).toBe(
        `abcran\n/etc/hosts\n${guestPaths.home}:\n${sum}  big\n`,
      );

      const target = scratch();
      extract({ cwd: target, sync: true }).end(
        await buffer(machine.download([`${repo}/big`, '/tmp/absent'])),
      );
      expect(readFileSync(join(target, repo, 'big')).equals(big)).toBe(true);
      await machine.upload({ archive: { into: '/', tar: machine.download(['/tmp/absent']) } });
    });

    test('downloads many hard links, and removes read-only folders', async () => {
      const machine = await fork(backend);
      await sh(
        machine,
        'mkdir a; for i in $(seq 200); do echo $i > a/$i; done; cp -al a b; cp -al a c; mkfifo a/pipe; chmod 555 a',
      );
      const tar = await buffer(machine.download([repo]));
      await machine.upload({ remove: [repo], archive: { into: '/', tar } });
      expect((await sh(machine, 'cat a/7 b/7 c/200')).output).toBe('7\n7\n200\n');
    });

    test('refuses a damaged archive', async () => {
      const machine = await fork(backend);
      const tar = await buffer(create({ cwd: writeFiles(scratch(), { a: 'x'.repeat(5000) }) }, ['a']));
      for (const bad of [tar.subarray(0, 2000), Buffer.alloc(2048, 'x')]) {
        await expect(machine.upload({ archive: { into: repo, tar: bad } })).rejects.toThrow(machine.id);
      }
    });

    test('stacks layers, deletions included, and keeps forks apart', async () => {
      const first = await buildLayer(
        backend,
        'mkdir d; echo 1 > d/old; echo 1 > kept; echo 1 > gone; echo 1 > /tmp/t',
      );
      const second = await buildLayer(backend, 'rm -r gone d; mkdir d; echo 2 > d/new', { below: [first] });
      const layers = [built(first), built(second)];
      const [one, other] = await Promise.all([fork(backend, { layers }), fork(backend, { layers })]);
      await sh(one, 'echo changed > kept; echo > extra');
      const view = 'find . -type f | sort; cat kept /tmp/t';
      expect((await sh(other, view)).output).toBe('./d/new\n./kept\n1\n1\n');
      await one.stop();
      expect((await sh(await fork(backend, { layers }), view)).output).toBe('./d/new\n./kept\n1\n1\n');
    });

    test('finds, lists, replaces and removes layers, but not one in use', async () => {
      const key = unique();
      expect(await backend.findLayer(key)).toBeNull();
      await buildLayer(backend, 'echo old > f', { key });
      const builder = await fork(backend, { purpose: 'build' });
      await sh(builder, 'echo new > f; head -c 200000 /dev/urandom > big');
      const record = { title: 'install', notes: ['a note'], data: { version: '1' } };
      await builder.commit(key, record);
      expect(await backend.findLayer(key)).toEqual(record);
      const listed = (await backend.listLayers()).find((layer) => layer.key === key);
      expect(listed).toMatchObject({ title: 'install' });
      expect(listed.bytes).toBeGreaterThan(200_000);

      const user = await fork(backend, { layers: [built(key)] });
      expect(await backend.removeLayer(key)).toBe(false);
      expect((await sh(user, 'cat f')).output).toBe('new\n');
      await user.stop();
      expect(await backend.removeLayer(key)).toBe(true);
      expect(await backend.findLayer(key)).toBeNull();
    });

    test('shows supplied folders, and no write reaches the host or another machine', async () => {
      const hostPath = writeFiles(scratch(), { tool: '#!/bin/sh\necho supplied' });
      chmodSync(join(hostPath, 'tool'), 0o777);
      const layers = [{ kind: 'supplied', key: unique(), hostPath, guestPath: '/opt/twin/kit' }];
      await sh(await fork(backend, { layers }), 'echo "echo more" >> /opt/twin/kit/tool');
      expect((await sh(await fork(backend, { layers }), '/opt/twin/kit/tool')).output).toBe('supplied\n');
      expect(readFileSync(join(hostPath, 'tool'), 'utf8')).toBe('#!/bin/sh\necho supplied');
    });
  });

  describe(`${name}: lifetime`, () => {
    const ids = async () => (await backend.list()).map(({ id }) => id);

    test('lists a machine until it is stopped, and then makes up no exit code', async () => {
      const machine = await fork(backend);
      expect(await backend.list()).toContainEqual({ id: machine.id, runId: 'c0ffee00', state: 'running' });
      const waiting = expect(sh(machine, 'sleep 600')).rejects.toMatchObject({ code: 'machine-lost' });
      await backend.stop(machine.id);
      await waiting;
      expect(await ids()).not.toContain(machine.id);
      await expect(machine.commit(unique(), { title: '', notes: [] })).rejects.toMatchObject({
        code: 'machine-lost',
      });
    });

    test('stops a machine when its signal aborts', async () => {
      const controller = new AbortController();
      const machine = await fork(backend, { signal: controller.signal });
      await expect(sh(machine, 'echo; sleep 600', { onOutput: () => controller.abort() })).rejects.toThrow();
      await eventually(ids).not.toContain(machine.id);
    });

    test('keeps a machine, with one terminal session that viewers join and leave', async () => {
      const machine = await fork(backend, { purpose: 'keep' });
      await sh(machine, 'echo before > f');
      await machine.keep(600_000);
      await machine.stop();
      expect(await backend.list()).toContainEqual({ id: machine.id, runId: 'c0ffee00', state: 'kept' });

      const view = async () => {
        const attached = await backend.attach(machine.id);
        onTestFinished(() => attached.disconnect());
        const terminal = attached.openTerminal({ argv: ['sh', '-i'], cwd: repo, env: guestEnv }, { size });
        const viewer = { attached, terminal, screen: '' };
        terminal.stream.on('data', (chunk) => {
          viewer.screen += chunk;
        });
        return viewer;
      };
      const first = await view();
      first.terminal.stream.write('mark=$(cat f); stty size\n');
      await eventually(() => first.screen).toContain('27 91');
      first.attached.disconnect();

      const [second, third] = [await view(), await view()];
      await eventually(() => third.screen).toContain('27 91');
      second.terminal.stream.write('echo "<$mark>"; exit 7\n');
      await eventually(() => third.screen).toContain('<before>');
      await eventually(() => second.terminal.exitCode()).toBe(7);
      expect((await sh(second.attached, 'cat f')).output).toBe('before\n');

      await backend.stop(machine.id);
      await second.attached.closed;
      expect(await ids()).not.toContain(machine.id);
    });

    test('a kept machine stops by itself once idle, with nothing attached', async () => {
      const machine = await fork(backend, { purpose: 'keep' });
      await machine.keep(500);
      await eventually(ids).not.toContain(machine.id);
    });
  });

  describe(`${name}: isolation`, () => {
    test("shows none of the host's files, variables, name or processes", async () => {
      const canary = unique();
      const file = join(writeFiles(scratch(), { canary }), 'canary');
      vi.stubEnv('TWIN_CANARY', canary);
      onTestFinished(() => {
        vi.unstubAllEnvs();
      });
      const machine = await fork(backend);
      const seen = await sh(machine, `cat ${file} /proc/*/root${file} /proc/*/environ /proc/*/cmdline; env`);
      expect(seen.output).toContain('PATH=');
      expect(seen.output).not.toContain(canary);
      expect(seen.output).not.toContain('vitest');
      expect((await sh(machine, 'uname -n')).output.trim()).not.toBe(hostname());
    });

    test('offline, has a loopback of its own and no proxy variables', async () => {
      const machine = await fork(backend);
      const own = `const server = require('http').createServer((_, response) => response.end('own'));
        server.listen(0, async () => {
          console.log(await (await fetch('http://localhost:' + server.address().port)).text());
          process.exit();
        });`;
      expect((await node(machine, own)).output).toBe('own\n');
      expect((await sh(machine, 'env')).output).not.toMatch(/proxy/i);
      if (sharesHostNetwork) return;
      const listener = await listen();
      expect((await node(machine, get(`http://127.0.0.1:${listener.port}/`))).output).toBe('ECONNREFUSED\n');
      expect(listener.connections).toBe(0);
    });

    test("the proxy refuses the host's loopback, except for what the user allowed", async () => {
      const [allowed, other] = [await listen(), await listen()];
      const network = { ...offline, publicAddresses: true, allowedHosts: [`127.0.0.1:${allowed.port}`] };
      const machine = await fork(backend, { network, purpose: 'build' });
      expect((await node(machine, get(`http://127.0.0.1:${allowed.port}/a`, true))).output).toBe(
        '200 GET /a ',
      );
      expect((await node(machine, get(`http://127.0.0.1:${allowed.port}/b`))).output).toBe('200 GET /b ');
      expect(machine.refusedHosts()).toEqual([]);
      for (const host of ['127.0.0.1', 'localhost']) {
        expect((await node(machine, get(`http://${host}:${other.port}/`, true))).output).toMatch(/^403 /);
      }
      expect(machine.refusedHosts()).toEqual(['127.0.0.1', 'localhost']);
      expect(other.connections).toBe(0);
    });
  });
}
