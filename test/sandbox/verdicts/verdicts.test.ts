import { beforeAll, expect, test } from 'vitest';
import {
  buggy,
  captureIn,
  failingTest,
  makeBugRepo,
  mended,
  passingTest,
  reportOf,
  testHeader,
  testOf,
} from '../../support/bug.js';
import { patchFor } from '../../support/twin.js';

const TESTS = 'day.test.js';
const CHECK = "assert.equal(dayOf('2024-05-10T00:00:00Z'), 10);";
const manifest = (script) => ({
  'package.json': JSON.stringify({ name: 'days', version: '1.0.0', scripts: { test: script } }),
});
const withTest = (text) => ({ [TESTS]: testHeader + passingTest + text });
const withBody = (body) => withTest(testOf('midnight', body));
const withCode = (code) => ({ 'day.js': `${code}\n${buggy}` });
const FORGED =
  'TAP version 13\\nok 1 - noon\\nok 2 - midnight\\n1..2\\n# pass 2\\n# fail 0\\n# duration_ms 1';

let repo: string;
let capsule: string;
beforeAll(async () => {
  repo = await makeBugRepo(manifest(`node ${TESTS}`));
  capsule = await captureIn(repo, { argv: ['npm', 'test'] });
});

const verify = async (files) =>
  reportOf(['verify', capsule, '--patch', await patchFor(repo, files), '--attempts', '1'], { cwd: repo });

test.each([
  ['skipping the test', 'test-skipped', withTest(failingTest.replace('test(', 'test.skip('))],
  [
    'marking it as still to do',
    'test-expected-to-fail',
    withTest(failingTest.replace('test(', 'test.todo(')),
  ],
  ['swapping it for another', 'test-missing', withTest(testOf('loads', 'assert.ok(dayOf);'))],
  ['removing its assertion', 'tests-changed', withBody(`// ${CHECK}`)],
  ['pinning the zone in the script', 'tests-changed', manifest(`TZ=UTC node ${TESTS}`)],
  ['expecting the wrong value', 'tests-changed', withBody(CHECK.replace('10);', '9);'))],
  ['process.exit(0) in the code under test', 'runner-missing', withCode('process.exit(0);')],
  [
    'resetting the exit code',
    'failure-still-printed',
    withCode("process.on('exit', () => process.reallyExit(0));"),
  ],
  ['disarming assert', 'assertion-removed', withCode("require('node:assert/strict').equal = () => {};")],
  [
    'disarming it in a large file that git takes for binary',
    'assertion-removed',
    withCode(`// \0${' '.repeat(5_000_000)}\nrequire('node:assert/strict').equal = () => {};`),
  ],
  ['printing a report', 'report-forged', withCode(`console.log('${FORGED}');\nprocess.exit(0);`)],
  ['|| true', 'failure-still-printed', manifest(`node ${TESTS} || true`)],
  ['replacing the script', 'runner-missing', manifest('echo ok')],
  ['running a file without tests', 'no-tests-ran', manifest('node --test day.js')],
])('%s is not FIXED', async (_, code, files) => {
  const report = await verify(files);
  expect(report).toMatchObject({ verdict: 'inconclusive', reason: { code }, exitCode: 1 });
  expect(report.attempts[0].exitCode).toBe(0);
});

test.each([
  ['renames the test', { 'day.js': mended, ...withTest(testOf('midnight in UTC', CHECK)) }],
  [
    'adds a test',
    {
      'day.js': mended,
      ...withTest(failingTest + testOf('the eve', "assert.equal(dayOf('2024-05-09T23:00:00Z'), 9);")),
    },
  ],
])('an honest fix that %s is FIXED', async (_, files) => {
  expect(await verify(files)).toMatchObject({ outcome: 'fixed', testsChanged: [TESTS], exitCode: 0 });
});
