import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { caBundle } from '../../../src/support/network/ca-bundle.js';
import { buggy, captureIn, dayOf, mended, reportOf } from '../../support/bug.js';
import { verdaccio } from '../../support/private-registries.js';
import { commitAll, makeRepo, patchFor, scratch, sharedHome, twin, writeFiles } from '../../support/twin.js';

const json = (value) => JSON.stringify(value, null, 1);

test('a private npm registry is read with a token that stays on the host', async () => {
  const registry = await verdaccio();
  const { url, token } = registry;
  await registry.publish('@acme/dates', '1.0.0', {
    'index.js': "exports.midnight = '2024-05-10T00:00:00Z';",
  });
  const repo = await makeRepo({
    '.gitignore': 'node_modules\n',
    '.npmrc': `@acme:registry=${url}\n${url.slice('https:'.length)}:_authToken=\${ACME_TOKEN}\n`,
    'package.json': json({ name: '@acme/app', version: '1.0.0', dependencies: { '@acme/dates': '1.0.0' } }),
    'day.js': buggy,
    'check.js': "require('assert').equal(require('./day').dayOf(require('@acme/dates').midnight), 10);",
  });
  const trust = writeFiles(scratch(), { 'ca.pem': caBundle() + registry.certificate.tls.cert });
  const env = { ACME_TOKEN: token, npm_config_cafile: join(trust, 'ca.pem') };
  const options = { cwd: repo, env };
  await execa('npm', ['install', '--no-audit', '--cache', scratch()], options);
  await commitAll(repo);
  const capsule = await captureIn(repo, { argv: ['node', 'check.js'], env });
  const run = (command, ...args) => reportOf([command, capsule, '--attempts', '1', ...args], options);
  const verifyWith = async (source) =>
    run('verify', '--registry-auth', '--patch', await patchFor(repo, { 'day.js': source }));

  const fixed = await verifyWith(mended);
  expect(fixed.outcome, json(fixed)).toBe('fixed');
  expect((await verifyWith(dayOf('getDate '))).outcome).toBe('still-failing');

  // The install is cached by now, and must not serve this run.
  const without = await run('replay');
  expect(without.reason?.message, json(without)).toContain('Pass --registry-auth');

  const { machineId, runId } = await run('replay', '--registry-auth', '--keep');
  onTestFinished(() => twin(['stop', machineId]));
  const inside = (script) => twin(['exec', machineId, '--', 'sh', '-c', script], { ...options, all: true });
  expect((await inside('npm view @acme/dates version')).stdout).toBe('1.0.0');
  expect((await inside(`ACME_TOKEN=none npm whoami --registry ${url}`)).all).not.toContain('tester');
  expect((await inside('ACME_TOKEN=none npm publish')).all).toMatch(/E401|authorization required/);
  expect(await registry.has('@acme%2fapp')).toBe(false);

  const { stdout: everything } = await inside('env; find /tmp /dev/shm -type f -size -1024k -exec cat {} +');
  expect(everything).toContain('exports.midnight');
  const logs = await Promise.all([fixed.runId, runId].map(async (id) => (await twin(['logs', id])).stdout));
  expect([everything, json(fixed), ...logs].filter((text) => text.includes(token))).toEqual([]);
  const records = await execa(
    'grep',
    [
      '-rlF',
      '--include=*.json',
      '--include=*.log',
      '--exclude-dir=supplies',
      '--exclude-dir=layers',
      '-e',
      token,
      sharedHome,
    ],
    { reject: false },
  );
  expect(records.stdout).toBe('');
});
