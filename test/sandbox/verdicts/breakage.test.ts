import { describe, expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { git, makeRepo, patchFor, writeFiles } from '../../support/twin.js';
import { answerOf, project } from './projects.js';

const testOf = (name, body) =>
  `require('node:test')('${name}', async () => { const lib = require('../lib/price'); const { equal } = require('assert'); ${body}; });\n`;
const LIB = "exports.price = (net) => net + 16;\nexports.label = () => 'tea';\n";
const MEND = ['lib/price.js', '16', '19'];
const BREAK = ['lib/price.js', 'tea', 'ale'];
const files = {
  'lib/price.js': LIB,
  'unit/price.test.js': testOf('adds the tax', 'equal(lib.price(100), 119)'),
  'e2e/label.test.js': testOf('has a label', "equal(lib.label(), 'tea')"),
  'e2e/smoke.sh': 'node -p "require(\'./lib/price\').label()" | grep -q tea\n',
};

describe('tests that the command leaves out', () => {
  const verify = project('node --test unit/price.test.js', files);

  test('run by default, unless they are turned off', async () => {
    expect(await verify([...MEND, ...BREAK])).toMatchObject({
      outcome: 'different-failure',
      regressions: ['has a label'],
    });
    expect(await verify([...MEND, ...BREAK], { related: false })).toMatchObject({
      outcome: 'fixed',
      notCovered: [expect.stringContaining('left out')],
    });
  });

  test('count when the fix deletes them', async () => {
    expect((await verify([...MEND, ...BREAK, 'e2e/label.test.js', '', null])).outcome).toBe(
      'different-failure',
    );
  });

  test('that outlast the budget are no pass', async () => {
    const hangs = [
      'lib/price.js',
      "'tea'",
      'new Promise((end) => setTimeout(end, 600_000)) && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
    ];
    expect(answerOf(await verify([...MEND, ...hangs], { budgetSeconds: 2 }))).toBe('over-budget');
  });

  test.each([
    ['a runner', 'node --test e2e/label.test.js'],
    ['an unknown tool', 'sh e2e/smoke.sh'],
  ])('a wider command is compared stage by stage, where the last is %s', async (_, last) => {
    const also = `node --test unit/price.test.js && ${last}`;
    expect((await verify([...MEND, ...BREAK], { also })).outcome).toBe('different-failure');
    expect((await verify(MEND, { also })).outcome).toBe('fixed');
  });
});

describe('chosen tests', () => {
  const verify = project('node --test', {
    ...files,
    'unit/other.test.js': testOf('needs a printer', "equal('offline', 'ready')"),
  });

  test('are judged alone, and the others must not get worse', async () => {
    const tests = ['adds the tax'];
    expect((await verify(MEND)).outcome).toBe('different-failure');
    expect(await verify(MEND, { tests })).toMatchObject({
      outcome: 'fixed',
      notCovered: [expect.stringContaining('needs a printer')],
    });
    expect(await verify([...MEND, ...BREAK], { tests })).toMatchObject({
      outcome: 'different-failure',
      regressions: ['has a label'],
    });
    expect((await verify(BREAK, { tests })).outcome).toBe('still-failing');
  });

  test('must have failed', async () => {
    await expect(verify(MEND, { tests: ['has a label'] })).rejects.toMatchObject({
      code: 'usage',
      hint: expect.stringContaining('adds the tax'),
    });
  });
});

describe('a zone bug', () => {
  const zoned = {
    'lib/price.js': 'exports.day = (iso) => new Date(iso).getDate();\n',
    'unit/day.test.js': testOf('is the tenth', "equal(lib.day('2024-05-10'), 10)"),
  };
  const verify = project('node --test', zoned, { env: { TZ: 'America/New_York' } });

  test.each([
    ['fixed', 'getDate()', 'getUTCDate()'],
    ['different-failure', 'getDate()', 'getDate() + 1'],
    ['fits-one-environment', '(iso).', '(Date.parse(iso) + 5 * 3_600_000).'],
    ['overwrites-environment', /^/, "process.env.TZ = 'UTC';\n"],
  ])('%s for %s to %s', async (answer, from, to) => {
    expect(answerOf(await verify(['lib/price.js', from, to]))).toBe(answer);
  });
});

test('a true fix is not STILL FAILING when redaction changed the failing test', async () => {
  const repo = await makeRepo({ 'lib/price.js': 'exports.isStrong = () => false;\n' });
  writeFiles(repo, {
    'unit/login.test.js': testOf(
      'is strong',
      "const password = 'Xk9mQ2vL7pRt4wZb';\nequal(lib.isStrong(password), true)",
    ),
  });
  await git(repo, 'add', '-N', '.');
  const capsule = await captureIn(repo, { env: { TZ: 'UTC' } });
  const patch = await patchFor(repo, { 'lib/price.js': 'exports.isStrong = (text) => /\\d/.test(text);\n' });
  expect(
    await reportOf(['verify', capsule, '--patch', patch, '--attempts', '1'], { cwd: repo }),
  ).toMatchObject({ outcome: 'inconclusive', reason: { code: 'redacted-input' } });
});
