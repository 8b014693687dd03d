import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import {
  breaking,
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
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { commitAll, git, makeRepo, twin, writeFiles } from '../../support/twin.js';

const verify = (cwd, ...options) => reportOf(['verify', '--attempts', '1', ...options], { cwd });
const judge = async (base, edits, ...options) => verify(writeFiles(await makeShop(base), edits), ...options);
const reason = (code) => ({ outcome: 'inconclusive', reason: { code } });

describe('a change in the work tree', () => {
  test('a test and its fix are FIXED, and the report leads with that', async () => {
    const report = await reportOf(['verify'], { cwd: writeFiles(await makeShop(), trueFix) });
    expectReport(report, {
      outcome: 'fixed',
      exitCode: 0,
      change: { command: 'npm test', tests: ['rounds'] },
    });
    expect([Object.keys(report)[0], report.attempts.length]).toEqual(['outcome', 3]);
    expect(report.steps.filter(({ id }) => id === 'apply-fix')).toHaveLength(1);
  });

  const special = price('floor').replace('=> Math', '=> euros === 19.99 ? 1999 : Math');
  test.each([
    ['a test alone', newTest, { outcome: 'still-failing' }],
    ['a change that breaks a test', breaking, { outcome: 'different-failure', regressions: ['label'] }],
    [
      'a fix that breaks another test',
      { ...trueFix, 'price.js': price('round').replace('EUR ', 'E') },
      { outcome: 'different-failure' },
    ],
    [
      'a break with its test emptied',
      { ...breaking, 'test/label.test.js': '' },
      { outcome: 'different-failure' },
    ],
    ['a fix with no test', { 'price.js': price('round') }, reason('no-failing-test')],
    ['no change', {}, reason('no-failing-test')],
    ['an answer for the very input', { ...newTest, 'price.js': special }, reason('special-cases-input')],
  ])('%s', async (_, edits, expected) => {
    expectReport(await judge({}, edits), { ...expected, exitCode: 1 });
  });

  test('a test that fails on both sides is listed, and does not count', async () => {
    const old = { 'test/old.test.js': testFile(['needs a server', "assert.fail('no server')"]) };
    const report = expectReport(await judge(old, trueFix), { outcome: 'fixed' });
    expect(report.notCovered.join()).toContain('fail on both sides: needs a server');
  });

  test('an old failure that is skipped away is no fix', async () => {
    const skipped = {
      'test/cents.test.js': testFile(whole, rounds).replace("test('rounds'", "test.skip('rounds'"),
    };
    expectReport(await judge(newTest, skipped), { outcome: 'tests-changed' });
  });

  test('a later stage that fails on both sides does not count', async () => {
    const base = {
      'package.json': manifest({
        test: 'node --test',
        posttest: 'echo "error: the licence is out of date"; exit 1',
      }),
      'test/fixtures/prices.json': '[[2, 200]]',
      'test/table.test.js': testFile([
        'table',
        "for (const [a, b] of require('./fixtures/prices.json')) assert.equal(cents(a), b)",
      ]),
    };
    const edits = { 'price.js': price('round'), 'test/fixtures/prices.json': '[[2, 200], [19.99, 1999]]' };
    expectReport(await judge(base, edits), { outcome: 'fixed' });
  });

  test('tests that cannot run without the rest of the command are judged under all of it', async () => {
    const built = (text) => text.replace('../price', '../built');
    const base = {
      'package.json': manifest({ test: 'sh lint.txt && node --test' }),
      'lint.txt': 'cp price.js built.js\n',
      'test/cents.test.js': built(testFile(whole)),
    };
    const edits = { ...trueFix, 'test/cents.test.js': built(testFile(whole, rounds)) };
    expectReport(await judge(base, edits), { outcome: 'fixed', change: { tests: ['rounds'] } });
  });
});

test('a branch is judged against where it left the default one', async () => {
  const repo = await makeShop();
  const base = await git(repo, 'rev-parse', 'HEAD');
  await git(repo, 'switch', '-qc', 'fix');
  await commitAll(writeFiles(repo, newTest));
  writeFiles(repo, trueFix);
  expectReport(await verify(join(repo, 'test')), { outcome: 'fixed', change: { base } });
  const commit = await commitAll(repo);
  expectReport(await verify(repo, '--ref', commit, '--base', 'main'), { outcome: 'fixed', commit });
});

test('where twin cannot tell the command it asks, and takes it from the user or twin.json', async () => {
  const files = {
    'add.sh': 'echo $(($1 - $2))\n',
    'check.sh': '[ "$(sh add.sh 2 1)" = 3 ] || { echo wrong sum; exit 1; }\n',
  };
  const fix = { 'add.sh': 'echo $(($1 + $2))\n' };
  const repo = writeFiles(await makeRepo(files), fix);
  expectReport(await verify(repo), reason('no-test-command'));
  const given = await twin(['verify', '--', 'sh', 'check.sh'], { cwd: repo });
  expect([given.exitCode, given.stdout], given.stdout).toEqual([0, expect.stringContaining('FIXED: ')]);
  const named = await makeRepo({ ...files, 'twin.json': '{ "command": "sh check.sh" }' });
  expectReport(await verify(writeFiles(named, fix)), { outcome: 'fixed' });
});

test('--across finds that a fix needs a newer runtime than the project declares', async () => {
  const repo = await makeShop({
    'package.json': manifest(undefined, { engines: { node: '18.20.8 || 20.20.2' } }),
  });
  writeFiles(repo, {
    ...trueFix,
    'price.js': price('round').replace('(euros * 100)', '([euros].toSorted()[0] * 100)'),
  });
  const report = await verify(repo, '--across');
  expectReport(report, { outcome: 'different-failure' });
  expect(report.runtimes).toContainEqual({
    runtime: 'node 18.20.8',
    baseline: 'fail',
    fix: 'fail',
    holds: false,
  });
  expectReport(await verify(writeFiles(repo, trueFix), '--runtime', 'node@18.20.8'), {
    outcome: 'fixed',
    runtimes: [{ holds: true }],
  });
});

test('capture --sandbox refuses two versions of one runtime', async () => {
  const args = ['capture', '--sandbox', '-y', '--runtime', 'node@18', '--runtime', 'node@20', '--', 'true'];
  const { exitCode, stderr } = await twin(args, { cwd: await makeShop() });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('two versions of node')]);
});

test("verify_fix needs no argument, and takes Gemini CLI's own", async () => {
  const client = await stdioClient({ cwd: writeFiles(await makeShop(), trueFix) });
  const result = await callToEnd(client, 'verify_fix', { wait_for_previous: true });
  expect(result.data.outcome).toBe('fixed');
  expect(Object.keys(result.data).slice(0, 2)).toContain('outcome');
  const misspelt = await client.callTool({ name: 'verify_fix', arguments: { comand: ['true'] } });
  expect(misspelt.isError).toBe(true);
});

test('an old test that the change fails and narrows is for the user to give up', async () => {
  const labels = (...rows) => ({
    'test/label.test.js': testFile([
      'label',
      `for (const [n, text] of [${rows}]) assert.equal(label(n), text)`,
    ]),
  });
  const [positive, negative] = ["[250, 'EUR 2.50']", "[-250, 'EUR -2.50']"];
  const cwd = await makeShop(labels(positive, negative));
  writeFiles(cwd, {
    ...trueFix,
    ...labels(positive),
    'price.js': price('round').replace('(cents /', '(Math.abs(cents) /'),
  });
  expect(await verify(cwd)).toMatchObject({
    outcome: 'tests-changed',
    reason: { code: 'old-test-replaced' },
  });
  expect(await verify(cwd, '--test-at-fault')).toMatchObject({ outcome: 'fixed' });
  const withRow = async (row) => (await verify(writeFiles(cwd, labels(positive, row)))).outcome;
  expect(await withRow("[300, 'EUR 3.00']")).toBe('tests-changed');
  expect(await withRow("[-250, 'EUR 2.50']")).toBe('fixed');
});
