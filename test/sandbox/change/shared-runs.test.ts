// One run may serve several rules, and none may be spared where it could change the verdict.
import { expect, test } from 'vitest';
import { captureIn } from '../../support/bug.js';
import { makeShop, newTest, price, rounds, testFile, trueFix, whole } from '../../support/change.js';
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

test('an added test that ends the run early does not hide what the change breaks', async () => {
  const base = { 'test/cents.test.js': testFile(['cuts', 'assert.equal(cents(0.019), 1)']) };
  const early = testFile(
    ['rounds', `${rounds[1]}; process.exit(0)`],
    ['cuts', 'assert.equal(cents(0.019), 1)'],
  );
  const cwd = writeFiles(await makeShop(base), { ...trueFix, 'test/cents.test.js': early });
  const report = await verify(cwd, '--', 'node', 'test/cents.test.js');
  expect(report.outcome).not.toBe('fixed');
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
