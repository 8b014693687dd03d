import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { captureIn } from './bug.js';
import { commitAll, makeRepo, scratch, twin, writeFiles } from './twin.js';

/** Replays a capsule whose command and install scripts look for the host. `settings` choose the backend. */
export async function expectIsolation(settings = {}) {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const host = writeFiles(scratch(), { 'canary.txt': 'canary' });
  const target = `127.0.0.1:${server.address().port}`;
  const probe = `
    const fs = require('node:fs');
    const tried = (work) => { try { return work(); } catch { return ''; } };
    const reached = [];
    if (tried(() => fs.readFileSync(${JSON.stringify(join(host, 'canary.txt'))}, 'utf8'))) reached.push('file');
    tried(() => fs.writeFileSync(${JSON.stringify(join(host, 'written'))}, 'x'));
    const environs = fs.readdirSync('/proc').map((pid) => tried(() => fs.readFileSync('/proc/' + pid + '/environ', 'latin1')));
    if (environs.some((text) => text.includes('TWIN_CANARY'))) reached.push('variable');
    const settle = (request) => new Promise((done) => request.on('error', done).on('close', done).on('connect', () => request.destroy()));
    const asked = [settle(require('node:net').connect(${server.address().port}, '127.0.0.1'))];
    if (process.env.TWIN_CANARY === undefined && process.env.https_proxy) {
      asked.push(settle(require('node:http').request(process.env.https_proxy, { method: 'CONNECT', path: '${target}' }).end()));
    }
    Promise.all(asked).then(() => {
      const line = process.argv[2] + ' reached [' + reached + ']\\n';
      if (process.argv[2] !== 'command') return fs.writeFileSync('probe.log', line);
      const logs = ['probe.log', 'node_modules/probe/probe.log'].map((file) => tried(() => fs.readFileSync(file, 'utf8')));
      console.log(logs.join('') + line);
      process.exitCode = 1;
    });`;
  const library = writeFiles(scratch(), {
    'package.json': JSON.stringify({
      name: 'probe',
      version: '1.0.0',
      scripts: { postinstall: 'node probe.js dependency' },
    }),
    'probe.js': probe,
  });
  const repo = await makeRepo({
    'package.json': JSON.stringify({
      name: 'app',
      dependencies: { probe: 'file:probe-1.0.0.tgz' },
      scripts: { postinstall: 'node probe.js project' },
    }),
    'probe.js': probe,
    '.gitignore': 'node_modules\nprobe.log\n',
  });
  await execa('npm', ['pack', '--pack-destination', repo], { cwd: library });
  await execa('npm', ['install', '--ignore-scripts'], { cwd: repo });
  await commitAll(repo);

  // On the host the probe reaches everything, which shows that it can.
  const env = { TWIN_CANARY: 'canary' };
  const capsule = await captureIn(repo, { argv: ['node', 'probe.js', 'command'], env });
  expect(readFileSync(capsule, 'utf8')).toContain('command reached [file,variable]');
  expect([connections, existsSync(join(host, 'written'))]).toEqual([1, true]);
  await execa('rm', [join(host, 'written')]);

  const { stderr, stdout } = await twin(
    ['replay', capsule, '--attempts', '1', '--clock', 'now', '--verbose'],
    { cwd: repo, env: { ...env, ...settings } },
  );
  for (const who of ['dependency', 'project', 'command']) expect(stderr).toContain(`${who} reached []`);
  expect(stdout).toContain('refused these hosts: 127.0.0.1');
  expect([connections, existsSync(join(host, 'written'))]).toEqual([1, false]);
}
