// One run may serve several rules, and none may be spared where it could change the verdict.
import { expect, test } from 'vitest';
import { captureIn } from '../../support/bug.js';
import {
  makeShop,
  manifest,
  newTest,
  price,
  rounds,
  testFile,
  trueFix,
  whole,
} from '../../support/change.js';
import { expectReport } from '../../support/flaky.js';
import { patchFor, twin, writeFiles } from '../../support/twin.js';

/** The report, with the label of each run that had the fix's code. */
async function verify(cwd, ...options) {
  const { stdout, stderr } = await twin(['verify', '--json', ...options], { cwd });
  const runs = [...stderr.matchAll(/^ +(fix(?!').*?) {2,}(?:PASS|FAIL)/gm)].map((match) => match[1]);
  return { ...JSON.parse(stdout), runs };
}
const underOldChecks = ({ runs }) => runs.filter((label) => label.endsWith('original checks')).length;

test('a new test and its fix take the whole suite once, and the changed file twice', async () => {
  const report = expectReport(await verify(writeFiles(await makeShop(), trueFix)), { outcome: 'fixed' });
  expect(report.runs.sort()).toEqual(['fix', 'fix, changed test files', 'fix, changed test files']);
  expect(report.attempts).toHaveLength(3);
});

test('a new test that passes alone and fails in the suite is judged there', async () => {
  const base = {
    'package.json': manifest({ test: 'node --test --test-concurrency=1' }),
    'test/a.test.js': testFile(['spoils', "require('node:fs').writeFileSync('spoilt', '')"]),
  };
  const fussy = ['rounds', `${rounds[1]}; assert.ok(!require('node:fs').existsSync('spoilt'))`];
  const edits = { ...trueFix, 'test/cents.test.js': testFile(whole, fussy) };
  const report = await verify(writeFiles(await makeShop(base), edits));
  expectReport(report, { outcome: 'different-failure', change: { tests: ['rounds'] } });
});

test('a new test that runs only through another file is found', async () => {
  const shared = (...tests) => ({
    'test/shared.test.js': `module.exports = () => {\n${testFile(...tests)}};\n`,
  });
  const base = { ...shared(whole), 'test/uses.test.js': "require('./shared.test')();\n" };
  const cwd = writeFiles(await makeShop(base), { ...shared(whole, rounds), 'price.js': price('round') });
  expectReport(await verify(cwd, '--attempts', '1'), { outcome: 'fixed', change: { tests: ['rounds'] } });
});

test('a test that times out beside other runs is run again alone', async () => {
  const cwd = writeFiles(await makeShop(), trueFix);
  await verify(cwd);
  // A crowd cannot be had on demand, so the first runs are those that start before this time.
  const calm = Date.now() + 15_000;
  const slow = `if (Date.now() < ${calm}) {\n  while (Date.now() < ${calm});\n  throw new Error('timed out');\n}`;
  const label = `exports.label = (cents) => {\n${slow}\nreturn 'EUR ' + (cents / 100).toFixed(2);\n};\n`;
  const report = await verify(writeFiles(cwd, { 'price.js': price('round') + label }));
  expectReport(report, { outcome: 'fixed' });
  expect([report.runs, report.notes.join()]).toEqual([
    expect.arrayContaining(['fix, alone']),
    expect.stringContaining('repeated alone'),
  ]);
});

test('the original checks are repeated unless the failing test and its set-up are untouched', async () => {
  const cwd = await makeShop(newTest);
  const capsule = await captureIn(cwd, { env: { TZ: 'UTC' } });
  const repeats = async (text) => {
    const patch = await patchFor(cwd, { ...trueFix, 'test/cents.test.js': text });
    return underOldChecks(expectReport(await verify(cwd, capsule, '--patch', patch), { outcome: 'fixed' }));
  };
  const more = ['halves', 'assert.equal(cents(0.5), 50)'];
  expect(await repeats(testFile(whole, rounds, more))).toBe(1);
  expect(await repeats(`${testFile(whole, rounds, more)}globalThis.ready = true;\n`)).toBe(3);
  expect(await repeats(testFile(whole, [rounds[0], `${rounds[1]}; ${more[1]}`]))).toBe(3);
});
