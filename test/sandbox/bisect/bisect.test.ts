import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { buggy, captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { commitAll, twin, writeFiles } from '../../support/twin.js';

// The project names its Node, so that bisect has no other to download.
const project = (files = {}) => makeBugRepo({ '.nvmrc': process.versions.node, ...files });
const check = (condition) => ({
  'check.js': `const { env } = process;\nif (${condition}) throw new Error('wrong total');\n`,
});
const argv = ['node', 'check.js'];

test('two variables that only fail together are both named, and each takes the good value', async () => {
  const cwd = await project(check("env.MODE.length > 3 && env.NODE_ENV === 'production'"));
  const options = ['--include-env', 'MODE'];
  const good = await captureIn(cwd, { argv, options, env: { MODE: 'on', TZ: 'UTC', NODE_ENV: undefined } });
  const bad = await captureIn(cwd, {
    argv,
    options,
    env: { MODE: 'strict', NODE_ENV: 'production', HIDDEN: 'x' },
  });
  const report = await reportOf(['bisect', bad, '--good', good], { cwd });
  expect(report).toMatchObject({
    verdict: 'found',
    exitCode: 0,
    candidates: 3,
    untried: [{ key: 'HIDDEN' }],
  });
  expect(report.minimal).toEqual([
    { category: 'env', key: 'MODE', good: 'on', bad: 'strict' },
    { category: 'env', key: 'NODE_ENV', good: null, bad: 'production' },
  ]);
});

test('one capsule names the zone, with a replay command that then passes', async () => {
  const cwd = await project();
  const { stdout } = await twin(['bisect', await captureIn(cwd)], { cwd });
  expect(stdout).toContain('FOUND: It fails only with TZ=America/New_York, and passes with TZ=UTC.');
  const command = /To see it pass: twin (.*)/.exec(stdout)[1].split(' ');
  expect((await reportOf([...command, '--attempts', '1'], { cwd })).verdict).toBe('not-reproduced');
});

test('the files of the diff that matter are named', async () => {
  const cwd = await project({ 'day.js': mended, 'notes.txt': 'a\n' });
  writeFiles(cwd, { 'day.js': buggy, 'README.md': 'Edited.\n', 'notes.txt': 'b\n' });
  const { minimal } = await reportOf(['bisect', await captureIn(cwd)], { cwd });
  expect(minimal).toMatchObject([{ key: 'TZ' }, { category: 'source', key: 'diff', files: ['day.js'] }]);
});

test('the commit is a candidate when it differs, and equal capsules have none', async () => {
  const cwd = await project({ 'day.js': mended });
  const good = await captureIn(cwd);
  writeFiles(cwd, { 'day.js': buggy });
  const commit = await commitAll(cwd);
  const bad = await captureIn(cwd);
  const bisect = (passing) => reportOf(['bisect', bad, '--good', passing, '--clock', 'now'], { cwd });
  expect((await bisect(good)).minimal).toMatchObject([{ category: 'source', key: 'commit', bad: commit }]);
  expect((await bisect(await captureIn(cwd, { argv: ['node', 'day.js'] }))).verdict).toBe('no-candidates');
});

test('a bug that fails everywhere has no passing side', async () => {
  const cwd = await project(check('env'));
  const report = await reportOf(['bisect', await captureIn(cwd, { argv })], { cwd });
  expect(report).toMatchObject({ verdict: 'baseline-fails', minimal: [], exitCode: 1 });
  expect(report.summary).toContain('Nothing that twin tried makes it pass');
});

test('a failure that comes and goes is flaky, not a guess', async () => {
  // The listener scripts each run: the capture and the failing side fail, and every later run passes.
  let runs = 0;
  const server = createServer((socket) => socket.end(runs++ < 2 ? 'fail' : 'pass'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const ask = `require('net').connect(${port}, '127.0.0.1').on('data', (said) => require('assert').equal(String(said), 'pass'));\n`;
  const cwd = await project({ 'check.js': ask });
  const report = await reportOf(
    ['bisect', await captureIn(cwd, { argv }), '--allow-host', `127.0.0.1:${port}`, '--budget', '3'],
    { cwd },
  );
  expect(report).toMatchObject({ verdict: 'flaky', minimal: [] });
});
