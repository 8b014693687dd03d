import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buggy, dayOf, failingTest, mended, reportOf, testHeader } from '../../support/bug.js';
import { serveGit } from '../../support/git-server.js';
import { callToEnd, httpClient, httpServer } from '../../support/mcp.js';
import { npmRegistry } from '../../support/npm-registry.js';
import { git, makeRepo, patchFor, scratch, twin } from '../../support/twin.js';

const json = (value) => JSON.stringify(value, null, 1);
const runtime = 'node@18.12';

test('an environment that an issue only describes becomes a capsule that takes verdicts', async () => {
  const { url } = await npmRegistry({ '@acme/dates@1.0.0': {}, '@acme/dates@1.4.0': {} });
  const repo = await makeRepo({
    'package.json': json({ dependencies: { '@acme/dates': '^1.0.0' } }),
    'day.js': buggy,
  });
  await git(repo, 'remote', 'add', 'origin', 'https://someone:hunter2@example.com/days.git');
  const [secret, marker, out] = [
    ['ghp', 'a1B2'.repeat(9)].join('_'),
    join(scratch(), 'ran'),
    join(scratch(), 'c.json'),
  ];
  const touchesHost = `try { require('fs').writeFileSync(${json(marker)}, ''); } catch {}\nconsole.log(process.env.API_TOKEN);\n`;
  const patch = await patchFor(repo, { 'day.test.js': testHeader + touchesHost + failingTest });
  const options = { cwd: repo, env: { 'npm_config_@acme:registry': url } };
  const values = ['TZ=America/Mexico_City', `API_TOKEN=${secret}`].flatMap((value) => ['--env', value]);
  const args = ['capture', '--sandbox', '-y', '-o', out, '--runtime', runtime, '--patch', patch, ...values];
  const captured = await twin([...args, '--', 'node', '--test'], options);
  expect(captured.exitCode, captured.stderr).toBe(0);

  const text = readFileSync(out, 'utf8');
  expect(text).not.toContain(secret);
  expect(existsSync(marker)).toBe(false);
  expect(JSON.parse(text)).toMatchObject({
    origin: 'sandbox',
    command: { outcome: 'fail' },
    runtimes: { node: '18.12.1' },
    resolved: { node: { '@acme/dates': ['1.4.0'] } },
    locale: { timeZone: 'America/Mexico_City' },
    repo: { remote: 'https://example.com/days.git', diff: expect.stringContaining('+++ b/day.test.js') },
  });

  const verifying = async (source) => [
    'verify',
    out,
    '--attempts',
    '1',
    '--patch',
    await patchFor(repo, { 'day.js': source }),
  ];
  const fixed = await twin(await verifying(mended), options);
  expect(fixed.stdout, fixed.stdout).toMatch(/^FIXED: .*reconstructed/m);
  const wrong = await reportOf(await verifying(dayOf('getDate ')), options);
  expect(wrong).toMatchObject({ outcome: 'still-failing', reconstructed: true });

  // This Node's runner prints the same for a file that passed and one that ran no test.
  const exitsEarly = `${buggy}process.reallyExit(0);\n`;
  expect((await reportOf(await verifying(exitsEarly), options)).outcome).toBe('inconclusive');
});

test('bad input is refused, and writes nothing', async () => {
  const cwd = await makeRepo({ 'day.js': buggy });
  for (const [args, message, code] of [
    [['--runtime', runtime, '--', 'true'], '--runtime needs --sandbox', 2],
    [['--sandbox', '--bundle', '--', 'true'], '--bundle', 2],
    [['--sandbox', '--runtime', 'cobol@85', '--', 'true'], 'twin cannot install cobol', 2],
    [['--sandbox', '--env', 'TZ=America/Mexico', '--', 'true'], 'is not a time zone', 2],
    [['--sandbox', '--', 'no-such-program'], 'command not found: no-such-program', 127],
  ]) {
    const { stderr, exitCode } = await twin(['capture', '-y', ...args], { cwd });
    expect({ stderr, exitCode }).toEqual({ stderr: expect.stringContaining(message), exitCode: code });
  }
  expect(existsSync(join(cwd, 'twin-capsule.json'))).toBe(false);
});

test('it works over HTTP with no host flags, and the other tools take the capsule', async () => {
  const repo = await makeRepo({ 'day.js': buggy });
  const server = await serveGit({ 'days.git': repo });
  onTestFinished(server.close);
  // A configured registry's address may be reached, which makes this one stand in for a public host.
  const env = { ...server.env, 'npm_config_@acme:registry': server.url };
  const cwd = scratch();
  const client = await httpClient(await httpServer({ cwd, env }));
  const diffFor = async (files) => readFileSync(await patchFor(repo, files), 'utf8');
  const captured = await callToEnd(client, 'capture_environment', {
    sandbox: true,
    repo: `${server.url}/days.git`,
    runtime: [runtime],
    env: ['TZ=America/Mexico_City'],
    patch: await diffFor({ 'day.test.js': testHeader + failingTest }),
    command: ['node', '--test'],
  });
  expect(captured.data, captured.text).toMatchObject({ outcome: 'fail' });
  expect(captured.data.path).toBeUndefined();
  expect(existsSync(join(cwd, 'twin-capsule.json'))).toBe(false);

  const fix = { patch: await diffFor({ 'day.js': mended }), attempts: 1 };
  const fixed = await callToEnd(client, 'verify_fix', { capsule: captured.data.capsuleUri, ...fix });
  expect(fixed.data, fixed.text).toMatchObject({ outcome: 'fixed', reconstructed: true });
});
