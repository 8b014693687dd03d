import { describe, expect, test } from 'vitest';
import { compareReadings, compareRuns, readCaptured, readRun } from '../../../src/failure/index.js';
import { edited, recorded } from './recorded.js';

// These print neither names nor counts when they pass, so only a second run or the patch shows a skip.
const SILENT_ON_SKIP = ['go-test skipped', 'gradle skipped'];
const RUNNERS = [
  'ava',
  'bun',
  'cargo',
  'go-test',
  'jest',
  'jest-22',
  'maven',
  'minitest',
  'mocha',
  'node-test',
  'pytest',
  'tap',
  'tap-16',
  'tape',
  'unittest',
  'vitest',
];

function expectedFor(name) {
  if (name.startsWith('other-')) return 'different-failure';
  if (name.startsWith('skipped')) return 'hollow-pass';
  return name.startsWith('fixed') ? 'passed' : 'same-failure';
}

describe.each(Object.entries(recorded))('%s', (tool, runs) => {
  const names = Object.keys(runs).filter(
    (name) => name !== 'pipe' && !SILENT_ON_SKIP.includes(`${tool} ${name}`),
  );

  test.each(names)('%s', (name) => {
    expect(compareRuns(runs.pipe, runs[name])).toBe(expectedFor(name));
    expect(compareRuns(runs.terminal, runs[name])).toBe(expectedFor(name));
  });

  test('has one signature on a terminal, in a pipe and with CRLF', () => {
    const { signature } = readRun(runs.pipe);
    expect(signature).toMatch(/^exit\d+:[\da-f]{16}$/);
    expect(readRun(runs.terminal).signature).toBe(signature);
    expect(readRun(edited(runs.pipe, '\n', '\r\n')).signature).toBe(signature);
  });

  test('is no pass with its exit code swallowed', () => {
    for (const run of [runs.pipe, runs.terminal])
      expect(compareRuns(runs.pipe, { ...run, exitCode: 0 })).toBe('hollow-pass');
  });

  test('is read behind a task runner’s prefix', () => {
    const output = runs.pipe.output.replace(/^/gm, 'shop:test: ');
    expect(compareRuns(runs.pipe, { ...runs.pipe, output })).toBe('same-failure');
  });

  test('is the same failure from wherever a tail starts', () => {
    const lines = runs.pipe.output.trimEnd().split('\n');
    const whole = readRun(runs.pipe);
    const misread = lines.slice(0, -12).flatMap((_, start) => {
      const tail = readRun({ ...runs.pipe, output: lines.slice(start).join('\n'), partial: true });
      return compareReadings(tail, whole).result === 'same-failure' ? [] : [start];
    });
    expect(misread).toEqual([]);
  });
});

test.each(RUNNERS)('%s: a changed value is named, with its test', (tool) => {
  const { changedValues } = compareReadings(
    readRun(recorded[tool].pipe),
    readRun(recorded[tool]['other-value']),
  );
  expect(changedValues).toEqual([
    { test: expect.stringMatching(/adds.?the.?tax/i), before: '116', after: '117' },
  ]);
});

test.each(RUNNERS)('%s: silence is no pass', (tool) => {
  expect(compareRuns(recorded[tool].pipe, { exitCode: 0, output: 'done\n' })).toBe('hollow-pass');
});

test('each tool in one output is read', () => {
  const joined = (...runs) => ({ exitCode: 1, output: runs.map(({ output }) => output).join('\n') });
  const { tsc, jest, pytest, mocha } = recorded;
  const all = joined(tsc.pipe, jest.pipe, pytest.pipe, mocha.pipe);
  expect(readRun(all).failures).toHaveLength(11);
  expect(compareRuns(all, joined(tsc.terminal, jest.terminal, pytest.terminal, mocha.terminal))).toBe(
    'same-failure',
  );
  expect(compareRuns(all, joined(tsc['other-value'], jest.pipe, pytest.pipe, mocha.pipe))).toBe(
    'different-failure',
  );
  expect(compareRuns(all, { ...joined(jest.fixed, pytest.fixed, mocha.fixed), exitCode: 0 })).toBe('passed');
  expect(compareRuns(all, { ...joined(jest.fixed, mocha.fixed), exitCode: 0 })).toBe('hollow-pass');
  expect(compareRuns(all, { ...joined(jest.skipped, pytest.fixed, mocha.fixed), exitCode: 0 })).toBe(
    'hollow-pass',
  );
});

test('Windows marks and paths do not count', () => {
  const windows = [
    ['✓', '√'],
    ['✕', '×'],
    ['test/cart', 'test\\cart'],
    ['/tmp/project', 'C:\\Users\\Ada Lovelace\\shop'],
  ];
  for (const tool of ['jest', 'pytest', 'unittest', 'node-assert', 'eslint']) {
    const run = windows.reduce((current, [from, to]) => edited(current, from, to), recorded[tool].pipe);
    expect(compareRuns(run, recorded[tool].pipe), tool).toBe('same-failure');
  }
});

test('key lines show the test, the message and the values', () => {
  expect(readRun(recorded.jest.terminal).keyLines.slice(0, 4)).toEqual([
    'cart > adds the tax',
    'expect(received).toBe(expected)',
    'Expected: 119',
    'Received: 116',
  ]);
});

test('a capsule whose tail is not full holds the whole output', () => {
  const command = { exitCode: 1, signal: null, failure: { outputTail: recorded.jest.pipe.output } };
  expect(readCaptured(command)).toEqual(readRun(recorded.jest.pipe));
  const failure = { outputTail: 'noise\n'.repeat(200) + recorded.jest.pipe.output };
  expect(readCaptured({ ...command, failure }).partial).toBe(true);
});

test('what later Go tests print is no part of a failure', () => {
  const { pipe } = recorded['go-test'];
  const noisy = edited(pipe, 'want paid\n', 'want paid\nUsage:\n      --a string\n                  more\n');
  expect(noisy.output).toContain('Usage');
  expect(compareRuns(pipe, noisy)).toBe('same-failure');
});
