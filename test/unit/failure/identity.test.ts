import { expect, test } from 'vitest';
import { compareRuns, readRun } from '../../../src/failure/index.js';
import { edited, failed, passed, recorded } from './recorded.js';

const thrown = (message, root) =>
  failed(`Error: ${message}\n    at run (${root}/src/app.js:3:9)\n\nNode.js v22.1.0\n`, { root });
const received = (value, root) => ({
  ...edited(recorded.jest.pipe, 'Received: 116', `Received: ${value}`),
  root,
});

test.each([
  [
    'the project’s folder',
    "cannot open '~/My Code/shop/data/a.json'",
    "cannot open '/tmp/twin/repo/data/a.json'",
  ],
  [
    'the home folder',
    'no settings in ~/.config/shop.json',
    'no settings in /tmp/twin/home/.config/shop.json',
  ],
  ['a temporary folder', "rmdir '/var/folders/x1/k9_q/T/shop-Ab3dEf'", "rmdir '/tmp/shop-zzQ81x'"],
  [
    'a Windows temporary folder',
    "open 'C:\\Users\\Ada\\AppData\\Local\\Temp\\shop-Ab3dEf\\a.txt'",
    "open '/tmp/shop-zzQ81x/a.txt'",
  ],
  ['a port', 'connect ECONNREFUSED 127.0.0.1:50211', 'connect ECONNREFUSED 127.0.0.1:41877'],
  ['a process id', 'worker pid 4411 died', 'worker pid 12 died'],
  ['a time', 'lock taken at 2031-05-01T10:00:01.123Z', 'lock taken at 2031-06-02T11:30:09.871Z'],
  ['a duration', 'gave up after 1503ms', 'gave up after 1.6s'],
  ['a redacted secret', 'bad token <redacted:github-token> for ada', 'bad token abc123 for ada'],
])('%s does not count in a message', (_, a, b) => {
  expect(compareRuns(thrown(a, '~/My Code/shop'), thrown(b, '/tmp/twin/repo'))).toBe('same-failure');
});

test.each([
  [
    'a folder of the project',
    "cannot open '~/My Code/shop/data/a.json'",
    "cannot open '/tmp/twin/repo/a.json'",
  ],
  ['a fixed port', 'connect ECONNREFUSED 127.0.0.1:5432', 'connect ECONNREFUSED 127.0.0.1:6379'],
  ['a date', 'no rate for 2024-03-10T02:30:00', 'no rate for 2024-03-10T03:30:00'],
  ['text beside a secret', 'bad token <redacted:github-token> for ada', 'bad token abc123 for bob'],
  ['a route', 'no handler for /api/v1/users', 'no handler for /api/v2/users'],
])('%s counts in a message', (_, a, b) => {
  expect(compareRuns(thrown(a, '~/My Code/shop'), thrown(b, '/tmp/twin/repo'))).toBe('different-failure');
});

test.each([
  ['"took 250ms"', '"took 25ms"'],
  ['"0x7f5018e17990"', '"0x7f5018e17991"'],
  ['"/usr/local/bin/node"', '"/usr/bin/node"'],
  ['"/tmp/in/a.txt"', '"/tmp/out/a.txt"'],
  ['2024-03-10T02:30:00.123Z', '2024-03-10T03:30:00.123Z'],
  ['"app.js:10:2"', '"app.js:11:2"'],
  ['"5:45 PM"', '"5:45\u202fPM"'],
  ['"a\\\\b"', '"a/b"'],
])('the asserted value %s is not %s', (a, b) => {
  expect(compareRuns(received(a), received(b))).toBe('different-failure');
});

test('an asserted path inside the project is the same from any root', () => {
  const replayed = received('"/tmp/twin/repo/dist/a.js"', '/tmp/twin/repo');
  expect(compareRuns(received('"~/shop/dist/a.js"', '~/shop'), replayed)).toBe('same-failure');
  expect(compareRuns(received('"/builds/shop/dist/a.js"'), replayed)).toBe('same-failure');
  expect(compareRuns(received('"~/shop/a.js"', '~/shop'), replayed)).toBe('different-failure');
});

test('a signal names the signature, and equals the exit code that a shell gives it', () => {
  const killed = { exitCode: null, signal: 'SIGSEGV', output: 'loading\n' };
  expect(readRun(killed).signature).toMatch(/^SIGSEGV:[\da-f]{16}$/);
  expect(compareRuns(killed, { exitCode: 139, output: 'loading\nSegmentation fault (core dumped)\n' })).toBe(
    'same-failure',
  );
  expect(compareRuns(killed, { ...killed, signal: 'SIGABRT' })).toBe('different-failure');
});

test('a silent failure equals only a silent one with its exit code', () => {
  expect(compareRuns(failed(''), failed('npm error Lifecycle script `test` failed with error:\n'))).toBe(
    'same-failure',
  );
  expect(compareRuns(failed(''), failed('', { exitCode: 2 }))).toBe('different-failure');
  expect(compareRuns(failed(''), failed('out of tea\n'))).toBe('different-failure');
  expect(compareRuns(failed('', { partial: true }), recorded.jest.pipe)).toBe('different-failure');
});

test.each([
  ['no error words', 'alarm set at 8 rings at 9\n', 'alarm set at 8 rings at 7\n'],
  ['values below a failure', 'FAIL sums\n  got 5\n  want 6\n', 'FAIL sums\n  got 4\n  want 6\n'],
  ['values above a bare verdict', 'sum is 5\nFAILED\n', 'sum is 4\nFAILED\n'],
  [
    'values above a bare exception',
    'sum is 5\nError: 1 check failed\n    at a.js:1:1\n',
    'sum is 4\nError: 1 check failed\n    at a.js:1:1\n',
  ],
  ['a diff', '2c2\n< tea\n---\n> milk\n', '2c2\n< tea\n---\n> rum\n'],
])('an unknown tool is told apart by %s', (_, a, b) => {
  expect(compareRuns(failed(a), failed(a))).toBe('same-failure');
  expect(compareRuns(failed(a), failed(b))).toBe('different-failure');
  expect(compareRuns(failed(a), passed(a))).toBe('hollow-pass');
  expect(compareRuns(failed(a), passed('all 3 checks passed, 0 failed\n'))).toBe('passed');
});

test('what passing tests log is no part of a failure', () => {
  const logged = 'Error: retrying after 3 of 5\n    at retry (/tmp/project/lib.js:9:1)\n';
  const { pipe, fixed } = recorded.mocha;
  expect(compareRuns(pipe, { ...pipe, output: logged + pipe.output })).toBe('same-failure');
  expect(compareRuns(pipe, passed(logged + fixed.output))).toBe('passed');
});

test('an unknown runner that skips more tests, or finds none, has not passed', () => {
  const before = failed('  1) Tea brews\n     expected: 3\n          got: 2\n2 examples, 1 failure\n');
  expect(compareRuns(before, edited(before, 'got: 2', 'got: 1'))).toBe('different-failure');
  expect(compareRuns(before, passed('2 examples, 0 failures\n'))).toBe('passed');
  expect(compareRuns(before, passed('2 examples, 0 failures, 1 pending\n'))).toBe('hollow-pass');
  expect(compareRuns(before, passed('0 examples, 0 failures\n'))).toBe('hollow-pass');
});
