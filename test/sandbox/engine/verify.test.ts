import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  captureIn,
  dayOf,
  failingTest,
  makeBugRepo,
  mended,
  passingTest,
  reportOf,
  testHeader,
  testOf,
} from '../../support/bug.js';
import { git, patchFor, scratch, twin } from '../../support/twin.js';

let repo: string;
let capsule: string;
beforeAll(async () => {
  repo = await makeBugRepo({
    'month.js': 'exports.months = 12;\n',
    'wide.check.js': `${testHeader}${testOf('months', "assert.equal(require('./month').months, 12);")}${testOf('always broken', 'assert.equal(1, 2);')}`,
  });
  capsule = await captureIn(repo);
});

const verify = async (files, ...options) =>
  reportOf(['verify', capsule, '--patch', await patchFor(repo, files), ...options], { cwd: repo });

test('the captured failure is reproduced, and the clone is left alone', async () => {
  const index = readFileSync(join(repo, '.git/index'));
  const report = await reportOf(['replay', capsule], { cwd: repo });
  expect(report).toMatchObject({ verdict: 'reproduced', exitCode: 0, kept: false });
  expect(report.attempts.map((attempt) => attempt.signature)).toEqual(
    Array(3).fill(report.expected.signature),
  );
  expect(readFileSync(join(repo, '.git/index'))).toEqual(index);
  expect(await git(repo, 'status', '--porcelain', '--ignored')).toBe('');
});

test('--env overrides a captured value', async () => {
  const report = await reportOf(['replay', capsule, '--env', 'TZ=UTC', '--attempts', '1'], { cwd: repo });
  expect(report).toMatchObject({ verdict: 'not-reproduced', exitCode: 1 });
});

test('a true fix is FIXED, after as many control runs as attempts', async () => {
  const report = await verify({ 'day.js': mended });
  expect(report).toMatchObject({
    outcome: 'fixed',
    verdict: 'not-reproduced',
    exitCode: 0,
    testsChanged: [],
  });
  expect(report.attempts).toHaveLength(3);
  expect(report.baseline.attempts.length).toBeGreaterThanOrEqual(3);
});

test('a fix that drops a test which its code passes is FIXED', async () => {
  const report = await verify(
    { 'day.js': mended, 'day.test.js': testHeader + failingTest },
    '--attempts',
    '1',
  );
  expect(report).toMatchObject({ outcome: 'fixed', testsChanged: ['day.test.js'] });
  expect(report.evidence[2].summary).toContain('Under the original checks');
});

test('a patch that changes nothing of note is STILL FAILING', async () => {
  expect(await verify({ 'README.md': 'Fixed!\n' })).toMatchObject({ outcome: 'still-failing', exitCode: 1 });
});

test('a different failure says what changed', async () => {
  const report = await verify({ 'day.js': dayOf('getUTCDay') }, '--attempts', '2');
  expect(report.outcome).toBe('different-failure');
  expect(report.changes.newlyFailing).toEqual(['noon']);
  expect(report.changes.changedValues).toMatchObject([
    { test: 'midnight', after: expect.stringContaining('5') },
  ]);
});

test("a patch that does not apply shows git's error and suggests --base", async () => {
  const patch = await patchFor(repo, { 'day.js': mended });
  writeFileSync(patch, readFileSync(patch, 'utf8').replace('getDate', 'getDay'));
  const report = await reportOf(['verify', capsule, '--patch', patch], { cwd: repo });
  expect(report.reason.code).toBe('patch-does-not-apply');
  expect((await twin(['verify', capsule, '--patch', patch], { cwd: repo, all: true })).all).toContain(
    '--base',
  );
  expect(report.steps.at(-1)).toMatchObject({
    title: 'apply candidate fix',
    ok: false,
    outputTail: expect.stringContaining('patch does not apply'),
  });
});

test('when the baseline passes, the fix is never tried', async () => {
  const patch = await patchFor(repo, { 'day.js': mended });
  const { stdout, exitCode } = await twin(['verify', capsule, '--patch', patch, '--env', 'TZ=UTC'], {
    cwd: repo,
  });
  expect(stdout).toContain(
    'INCONCLUSIVE: the failure did not reproduce without the fix (it passed), so the fix cannot be verified.',
  );
  expect(stdout).not.toContain('apply candidate fix');
  expect(exitCode).toBe(1);
});

test('a fix that hangs is INCONCLUSIVE', async () => {
  const hang = `${mended}setInterval(() => {}, 1000);\n`;
  const report = await verify({ 'day.js': hang }, '--timeout', '0.1', '--attempts', '1');
  expect(report).toMatchObject({ outcome: 'inconclusive', reason: { code: 'timed-out' } });
});

test('a fix that writes into node_modules is not FIXED', async () => {
  const report = await verify({
    'day.js': "module.exports = require('days');\n",
    'node_modules/days/index.js': mended,
  });
  expect(report.reason.code).toBe('edits-installed-package');
});

test('--also names the test that a fix breaks, and not one that always failed', async () => {
  const also = ['--also', 'node --test wide.check.js', '--attempts', '1'];
  expect(await verify({ 'day.js': mended }, ...also)).toMatchObject({ outcome: 'fixed', regressions: [] });
  expect(await verify({ 'day.js': mended, 'month.js': 'exports.months = 11;\n' }, ...also)).toMatchObject({
    outcome: 'different-failure',
    regressions: ['months'],
  });
});

test.each(['no-such-runner', 'exit 1'])('--also %j shows nothing, and gives no FIXED', async (also) => {
  const report = await verify({ 'day.js': mended }, '--also', also, '--attempts', '1');
  expect(report.reason.code).toBe('also-unusable');
});

test('--setup runs again on the fixed source', async () => {
  const built = await makeBugRepo({
    'day.js': "module.exports = require('./out.js');\n",
    'in.js': dayOf('getDate'),
    '.gitignore': 'out.js\n',
  });
  writeFileSync(join(built, 'out.js'), dayOf('getDate'));
  const patch = await patchFor(built, { 'in.js': mended });
  const args = ['verify', await captureIn(built), '--patch', patch, '--attempts', '1', '--setup'];
  expect((await reportOf([...args, 'cp in.js out.js'], { cwd: built })).outcome).toBe('fixed');
  expect((await reportOf([...args, 'exit 3'], { cwd: built })).reason.code).toBe('setup-failed');
});

/** The arguments that verify an idle patch, where a listener fails the first runs, capture's too, and passes the rest. */
async function failingAtFirst(failures) {
  let runs = 0;
  const server = createServer((socket) => socket.end(runs++ < failures ? 'fail' : 'pass'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const ask = `const [said] = await require('node:events').once(require('node:net').connect(${port}, '127.0.0.1'), 'data');`;
  const flaky = await makeBugRepo({
    'day.test.js': `${testHeader}test('luck', async () => { ${ask} assert.equal(String(said), 'pass'); });\n`,
  });
  const patch = await patchFor(flaky, { 'README.md': 'Fixed!\n' });
  const capsule = await captureIn(flaky, { env: { TZ: 'UTC' } });
  const args = ['verify', capsule, '--patch', patch, '--allow-host', `127.0.0.1:${port}`];
  return { args, flaky };
}

test('a fix that has failed is not FIXED by asking again', async () => {
  const { args, flaky } = await failingAtFirst(3);
  const ask = async () => (await reportOf([...args, '--attempts', '1'], { cwd: flaky })).outcome;
  expect([await ask(), await ask()]).toEqual(['still-failing', 'flaky']);
});

test('a failure that showed once and never again is too rare to prove a fix', async () => {
  const { args, flaky } = await failingAtFirst(2);
  const report = await reportOf([...args, '--no-related', '--budget', '3'], { cwd: flaky });
  expect(report).toMatchObject({ reason: { code: 'more-runs-needed' }, baseline: { verdict: 'flaky' } });
  expect(report.attempts.map((attempt) => attempt.outcome)).toEqual(['pass', 'pass', 'pass']);
});

test('a passing capsule has nothing to verify', async () => {
  const passing = await captureIn(repo, { env: { TZ: 'UTC' } });
  const patch = await patchFor(repo, { 'day.js': mended });
  const { exitCode, stderr } = await twin(['verify', passing, '--patch', patch], { cwd: scratch() });
  expect(stderr).toContain('the capsule recorded a passing run; there is no failure to verify a fix for');
  expect(exitCode).toBe(2);
});

test.each(['1', '3'])(
  'with %s attempts, a run that names the tests finds the one that a fix hid',
  async (attempts) => {
    const cwd = await makeBugRepo({
      'zones.json': '["west"]\n',
      'day.test.js': `${testHeader}${passingTest}if (require('./zones.json').length > 0) ${failingTest}`,
    });
    const quiet = await captureIn(cwd, { argv: ['node', '--test', '--test-reporter=dot'] });
    const outcomeOf = async (files) => {
      const args = ['verify', quiet, '--patch', await patchFor(cwd, files), '--attempts', attempts];
      return (await reportOf(args, { cwd })).outcome;
    };
    expect(await outcomeOf({ 'zones.json': '[]\n' })).toBe('inconclusive');
    expect(await outcomeOf({ 'zones.json': '["far west"]\n', 'day.js': mended })).toBe('fixed');
  },
);
