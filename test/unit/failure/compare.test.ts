import { expect, test } from 'vitest';
import {
  compareReadings,
  failingTestsAbsent,
  findBreakage,
  namingRun,
  readRun,
} from '../../../src/failure/index.js';
import { edited, recorded } from './recorded.js';

/** A TAP run. A name that starts with `!` fails. */
const suite = (...names) => {
  const failing = names.filter((name) => name.startsWith('!'));
  const points = names.map((name, index) =>
    name.startsWith('!') ? `not ok ${index + 1} ${name.slice(1)}\n  no tea` : `ok ${index + 1} ${name}`,
  );
  const totals = [`# pass ${names.length - failing.length}`, `# fail ${failing.length}`];
  return readRun({ exitCode: failing.length > 0 ? 1 : 0, output: [...points, ...totals].join('\n') });
};
const compare = (a, b) => compareReadings(readRun(a), readRun(b));

const brokenBetween = (before, after) => findBreakage(before, after).broken.map(({ label }) => label);

test('a different failure says what now passes and what newly fails', () => {
  expect(compareReadings(suite('!brews', 'pours', '!stirs'), suite('brews', '!pours'))).toMatchObject({
    result: 'different-failure',
    nowPassing: ['brews'],
    newlyFailing: ['pours'],
  });
});

test.each([
  ['passes', ['parses a date', 'parses a date in UTC'], undefined],
  ['is reworded', ['parses a date', 'parses dates in any zone, UTC too'], undefined],
  ['is deleted beside a similar test', ['parses a date'], 'test-missing'],
  ['is swapped for another', ['parses a date', 'trims the coupon'], 'test-missing'],
  ['is skipped', ['parses a date', 'parses a date in UTC # SKIP'], 'test-skipped'],
  ['is still to do', ['parses a date', 'parses a date in UTC # TODO'], 'test-expected-to-fail'],
  ['is gone with all others', [], 'no-tests-ran'],
])('the failing test %s', (_, names, code) => {
  expect(compareReadings(suite('parses a date', '!parses a date in UTC'), suite(...names)).hollow?.code).toBe(
    code,
  );
});

test('a namesake that always passed does not stand in for the failing test', () => {
  expect(compareReadings(suite('works', '!works'), suite('works', 'other')).result).toBe('hollow-pass');
  expect(compareReadings(suite('works', '!works'), suite('works', 'works')).result).toBe('passed');
});

test.each(['go-test', 'pytest', 'unittest', 'vitest', 'maven'])(
  '%s passes by name only in a naming run',
  (tool) => {
    const runs = recorded[tool];
    expect(compare(runs.pipe, runs.fixed)).toMatchObject({ result: 'passed', passedByName: false });
    expect(compare(runs.pipe, runs['fixed-verbose'])).toMatchObject({ result: 'passed', passedByName: true });
    const swapped = edited(runs['fixed-verbose'], /adds.?the.?tax/gi, 'unrelated');
    expect(compare(runs.pipe, swapped).hollow?.code).toBe('test-missing');
  },
);

test('a Rust test that now passes by panicking is expected to fail', () => {
  const inverted = edited(recorded.cargo.fixed, 'adds_the_tax ...', 'adds_the_tax - should panic ...');
  expect(compare(recorded.cargo.pipe, inverted).hollow?.code).toBe('test-expected-to-fail');
});

test('a regression passed before and fails now', () => {
  expect(
    brokenBetween(suite('!brews', 'pours', '!stirs'), suite('brews', '!pours', '!stirs', '!new')),
  ).toEqual(['pours']);
  expect(brokenBetween(readRun(recorded.pytest.pipe), readRun(recorded.pytest['other-value']))).toEqual([]);
  expect(brokenBetween(readRun(recorded.pytest.skipped), readRun(recorded.pytest.pipe))).toContain(
    'test_builds_the_order',
  );
});

test('failing tests are absent only from a run that shows it', () => {
  expect(failingTestsAbsent(suite('pours', '!brews'), suite('pours'))).toBe(true);
  expect(failingTestsAbsent(suite('pours', '!brews'), suite('pours', 'brews'))).toBe(false);
  expect(failingTestsAbsent(readRun(recorded['go-test'].pipe), readRun(recorded['go-test'].fixed))).toBe(
    false,
  );
});

test.each([
  ['go-test', 'pipe', 'make test', { env: { GOFLAGS: '-race -v' } }],
  ['pytest', 'quiet', 'tox', { env: { PYTEST_ADDOPTS: '-rap' } }],
  ['unittest', 'pipe', 'python3 -m unittest', { argv: ['python3', '-m', 'unittest', '-v'] }],
  ['vitest', 'pipe', 'pnpm vitest run', { argv: ['pnpm', 'vitest', 'run', '--reporter=verbose'] }],
  ['mocha', 'npm', 'npm test', { argv: ['npm', 'test', '--', '--reporter=spec'] }],
  ['mocha', 'yarn', 'yarn test', { argv: ['yarn', 'test', '--reporter=spec'] }],
  ['cargo', 'quiet', 'cargo test -q', { argv: ['cargo', 'test'] }],
])('%s (%s) names its tests under %s', (tool, run, command, expected) => {
  const invocation = { argv: command.split(' '), env: { GOFLAGS: '-race' } };
  expect(namingRun(readRun(recorded[tool][run]), invocation)).toMatchObject(expected);
});

test('no flag is added where it would reach another program', () => {
  const chained = readRun(edited(recorded.mocha.npm, '> mocha', '> mocha && eslint .'));
  expect(namingRun(chained, { argv: ['npm', 'test'], env: {} })).toBeNull();
  expect(namingRun(readRun(recorded.jest.pipe), { argv: ['sh', '-c', 'jest'], env: {} })).toBeNull();
});
