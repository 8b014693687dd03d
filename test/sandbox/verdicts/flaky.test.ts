import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { expectReport, stageFlaky } from '../../support/flaky.js';
import { patchFor, twin } from '../../support/twin.js';

// twin remembers what a tree did, so each run of these tests has trees of its own.
const unique = () => ({ 'id.txt': randomUUID() });
const header = "const assert = require('node:assert/strict');\nconst { test } = require('node:test');\n";

describe('a test that fails by chance', () => {
  const delay = (body) => ({ 'delay.js': `exports.delay = (base) => {\n  ${body}\n};\n` });
  const jittery = 'return base + (Math.random() - 0.4) * base;';
  const testOf = (body) => ({
    'delay.test.js': `${header}const { delay } = require('./delay');\ntest('waits', () => {\n  ${body}\n});\n`,
  });
  let flaky: Awaited<ReturnType<typeof stageFlaky>>;
  beforeAll(async () => {
    const files = { ...unique(), ...delay(jittery), ...testOf("assert.ok(delay(100) >= 100, 'too soon');") };
    flaky = await stageFlaky({ files, command: ['node', 'delay.test.js'] });
  });

  test('has a rate in replay, and a machine can be kept for it', async () => {
    const report = await flaky.ask('replay', '--keep', '--attempts', '20');
    onTestFinished(() => twin(['stop', report.machineId]));
    expectReport(report, { verdict: 'flaky', kept: true, exitCode: 1 });
    const { failed, runs } = report.rates.baseline;
    expect([failed > 0, failed < runs, runs >= 20]).toEqual([true, true, true]);
  });

  test('a true fix is FIXED, with both rates and the chance', async () => {
    const report = await flaky.verify(delay('return base + Math.random() * base;'));
    expectReport(report, { outcome: 'fixed', rates: { fix: { failed: 0 } }, attempts: { length: 3 } });
    expect(report.rates.chance).toBeLessThanOrEqual(0.01);
    expect(report.rates.baseline.failed).toBeGreaterThanOrEqual(7);
  });

  test('with no capsule, the test that is named is sampled at the base', async () => {
    const patch = await patchFor(flaky.repo, delay('return base + 1;'));
    const args = ['verify', '--json', '--patch', patch, '--test', 'waits', '--', 'node', 'delay.test.js'];
    expectReport(JSON.parse((await twin(args, { cwd: flaky.repo })).stdout), { outcome: 'fixed' });
  });

  test('a fix that does nothing stays refused, whatever the next call is given', async () => {
    const idle = delay(`// Spread out.\n  ${jittery}`);
    for (const options of [[], ['--attempts', '1'], ['--attempts', '1', '--no-cache', '--timeout', '3']])
      expect((await flaky.verify(idle, ...options)).outcome).toMatch(/^(?:flaky|still-failing)$/);
  });

  test('a retry is no fix, even where the test is said to be at fault', async () => {
    const loop =
      "let value = 0;\n  while (value < 100) value = delay(100);\n  assert.ok(value >= 100, 'too soon');";
    const fix = { ...testOf(loop), ...delay(`// Spread out.\n  ${jittery}`) };
    const expected = { outcome: 'tests-changed', reason: { code: 'test-retried' } };
    expectReport(await flaky.verify(fix, '--test-at-fault'), expected);
  });

  test('code that is steady only under test is sampled without its condition', async () => {
    const fix = delay(`if (process.argv.join().includes('test')) return base;\n  ${jittery}`);
    expectReport(await flaky.verify(fix), { outcome: 'inconclusive', reason: { code: 'detects-test' } });
  });

  test('a budget that runs out says how many more runs it takes', async () => {
    const report = await flaky.verify(delay('return base;'), '--budget', '0.01');
    const reason = { code: 'more-runs-needed', message: expect.stringMatching(/about \d+ more runs/) };
    expectReport(report, { outcome: 'inconclusive', reason });
  });
});

test('an assertion that fails with other values each time is one failure', async () => {
  const ids = (body) => ({ 'ids.js': `exports.ids = () => ${body};\n` });
  const check = `${header}test('ids', () => {\n  assert.deepEqual(require('./ids').ids(), [1, 2]);\n});\n`;
  const files = { ...ids('[Math.random(), 2]'), 'ids.test.js': check };
  const flaky = await stageFlaky({ files, command: ['node', 'ids.test.js'] });
  expectReport(await flaky.ask('replay'), { verdict: 'reproduced' });
  expectReport(await flaky.verify(ids('[1, 2]')), { outcome: 'fixed' });
  expectReport(await flaky.verify(ids('[Math.random(), 3]')), { outcome: 'still-failing' });
  expectReport(await flaky.verify(ids('null.ids')), { outcome: 'different-failure' });
});

test('bisect names the test that spoils another, and a command that shows it', async () => {
  const idle = (from) => [0, 1, 2, 3, 4].map((at) => `test('idle ${from + at}', () => {});`).join('\n');
  const tests = `${header}let rate = 0;\n${idle(0)}\ntest('sets (a) rate', () => { rate = 1; });\n${idle(5)}\ntest('is free', () => assert.equal(rate, 0));\n`;
  const flaky = await stageFlaky({
    files: { 'rate.test.js': tests },
    command: ['node', '--test', 'rate.test.js'],
  });
  const minimal = [{ category: 'order', key: 'sets (a) rate' }];
  const { failingCommand } = expectReport(await flaky.ask('bisect'), { verdict: 'found', minimal });
  expect(await flaky.runOnHost(failingCommand)).toMatchObject({
    exitCode: 1,
    all: expect.stringMatching(/ pass 1\n.* fail 1\n/),
  });
});
