import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { zipSync } from 'fflate';
import { c as create } from 'tar';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openBackend } from '../../../src/backends/index.js';
import { providerOf } from '../../../src/ecosystems/toolchains.js';
import { captureIn, reportOf } from '../../support/bug.js';
import { fork, guestEnv, sh } from '../../support/machines.js';
import { serve } from '../../support/npm-registry.js';
import { pathWithoutConda } from '../../support/path.js';
import { publicRegistries } from '../../support/registries.js';
import { makeRepo, patchFor, scratch, writeFiles } from '../../support/twin.js';

// The mirrors hold archives laid out as the makers' are, with a script in the place of each program.
const script = (text) => `#!/bin/sh\necho '${text}'\n`;
const digest = (algorithm, body) => createHash(algorithm).update(body).digest('hex');
const cpu = process.arch === 'arm64' ? 'aarch64' : 'x86_64';

function archiveOf(path, text) {
  const folder = writeFiles(scratch(), { [path]: script(text) });
  chmodSync(join(folder, path), 0o755);
  return create({ cwd: folder, gzip: true, sync: true }, [path.split('/')[0]]).read();
}

const mirrors = {
  async python(hash) {
    const archive = archiveOf('python/bin/python', 'Python 3.99.1');
    const file = `20300101/cpython-3.99.1+20300101-${cpu}-unknown-linux-gnu-install_only_stripped.tar.gz`;
    const url = `https://github.com/astral-sh/python-build-standalone/releases/download/${file.replace('+', '%2B')}`;
    const list = { [`cpython-3.99.1-linux-${cpu}-gnu`]: { url, sha256: hash('sha256', archive) } };
    const mirror = await serve(() => ({ '/list.json': JSON.stringify(list), [`/${file}`]: archive }));
    vi.stubEnv('UV_PYTHON_DOWNLOADS_JSON_URL', `${mirror.url}list.json`);
    vi.stubEnv('UV_PYTHON_INSTALL_MIRROR', mirror.url);
  },
  async go() {
    const release = `v0.0.1-go1.99.1.linux-${process.arch === 'arm64' ? 'arm64' : 'amd64'}`;
    const zip = zipSync({
      [`golang.org/toolchain@${release}/bin/go`]: Buffer.from(script('go version go1.99.1 linux')),
    });
    return { go: (await serve(() => ({ [`/golang.org/toolchain/@v/${release}.zip`]: zip }))).url };
  },
  async rustc(hash) {
    const files = ['rustc', 'rust-std', 'cargo'].flatMap((part) => {
      const name = `${part}-1.199.1-${cpu}-unknown-linux-gnu`;
      const archive = archiveOf(`${name}/${part}/bin/${part}`, `${part} 1.199.1`);
      return [
        [`/dist/${name}.tar.gz`, archive],
        [`/dist/${name}.tar.gz.sha256`, `${hash('sha256', archive)}  ${name}.tar.gz\n`],
      ];
    });
    vi.stubEnv('RUSTUP_DIST_SERVER', (await serve(() => Object.fromEntries(files))).url);
  },
  async maven(hash) {
    const archive = archiveOf('apache-maven-3.99.1/bin/mvn', 'Apache Maven 3.99.1');
    const folder = '/org/apache/maven/apache-maven';
    const mirror = await serve(() => ({
      [`${folder}/maven-metadata.xml`]: '<version>3.99.1</version>',
      [`${folder}/3.99.1/apache-maven-3.99.1-bin.tar.gz`]: archive,
      [`${folder}/3.99.1/apache-maven-3.99.1-bin.tar.gz.sha1`]: hash('sha1', archive),
    }));
    return { maven: mirror.url };
  },
};
const versions = { python: '3.99.1', go: '1.99.1', rustc: '1.199.1', maven: '3.99.1' };

async function provide(name, hash) {
  vi.stubEnv('TWIN_HOME', scratch());
  const registries = { ...publicRegistries, ...(await mirrors[name](hash)) };
  const backend = await openBackend('local');
  const context = { system: await backend.system(), registries };
  return { backend, toolchain: await (await providerOf(name)).provide(name, versions[name], context) };
}

beforeEach(() => {
  vi.stubEnv('PATH', pathWithoutConda());
});
afterEach(() => vi.unstubAllEnvs());

test.for(Object.keys(mirrors))("%s comes from its makers' mirror, and runs on a machine", async (name) => {
  const { backend, toolchain } = await provide(name, digest);
  expect(toolchain).toMatchObject({ version: versions[name], notes: [] });
  const machine = await fork(backend, { purpose: 'build', layers: toolchain.layers });
  const env = { ...guestEnv, PATH: [...toolchain.path, guestEnv.PATH].join(':') };
  const { output } = await sh(machine, `set -e\n${toolchain.assemble ?? ''}\n${toolchain.versionCommand}`, {
    env,
  });
  expect(output).toContain(versions[name]);
});

test.for(['python', 'rustc', 'maven'])('a changed archive of %s is refused', async (name) => {
  await expect(provide(name, (algorithm) => digest(algorithm, 'other'))).rejects.toThrow(
    'does not match its checksum',
  );
});

test("with no download either, the host's nearest Python gives a verdict, and a note", async () => {
  const repo = await makeRepo({
    'tax.py': 'RATE = 16\n',
    'test_tax.py':
      'import unittest, tax\n\nclass Tax(unittest.TestCase):\n    def test_rate(self):\n        self.assertEqual(tax.RATE, 19)\n',
  });
  const venv = join(scratch(), 'venv');
  await execa('/usr/bin/python3', ['-m', 'venv', '--without-pip', venv]);
  const capsule = await captureIn(repo, {
    argv: ['python', '-m', 'unittest'],
    env: { PATH: `${venv}/bin:${process.env.PATH}` },
  });
  const data = JSON.parse(readFileSync(capsule, 'utf8'));
  data.runtimes.python = data.runtimes.python.replace(/\d+$/, '99');
  writeFileSync(capsule, JSON.stringify(data));
  const env = { UV_PYTHON_DOWNLOADS_JSON_URL: `${(await serve(() => ({}))).url}list.json` };
  const patch = await patchFor(repo, { 'tax.py': 'RATE = 19\n' });
  const report = await reportOf(['verify', capsule, '--patch', patch], { cwd: repo, env });
  expect(report.outcome, JSON.stringify(report, null, 1)).toBe('fixed');
  expect(report.notes.join('\n')).toMatch(/python \S+\.99 is not to be had.*from this computer/);
});

test("the host's PHP keeps its extensions", async () => {
  const check = "<?php throw new Exception('the rate is ' . simplexml_load_string('<a>16</a>'));";
  const repo = await makeRepo({ 'rate.php': check });
  const capsule = await captureIn(repo, { argv: ['php', 'rate.php'] });
  expect(await reportOf(['replay', capsule], { cwd: repo })).toMatchObject({ verdict: 'reproduced' });
});
