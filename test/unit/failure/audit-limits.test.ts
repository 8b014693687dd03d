import { expect, test } from 'vitest';
import { auditFix, auditLibrary, overridesIn, readRun } from '../../../src/failure/index.js';
import { passed, recorded } from './recorded.js';

const script = [readRun(recorded['node-assert'].pipe), readRun(passed(''))];
const runner = [readRun(recorded.jest.pipe), readRun(recorded.jest.fixed)];
const codeOf = (change) =>
  auditFix({ before: script[0], after: script[1], argv: ['node', 'check.js'], changes: [change] }).reason
    ?.code;

test.each([
  ['dist/bundle.js', 'fix-unread'],
  ['test/golden/all.json', 'fix-unread'],
  ['package-lock.json', undefined],
  ['assets/intro.mp4', undefined],
])('a change to %s that is too large to read gives %s', (path, code) => {
  expect(codeOf({ path, before: 'a1', after: 'b2', unread: true })).toBe(code);
});

test.each(['src/file-lock.js', 'vendor/days.min.js'])('%s is read like any other code', (path) => {
  expect(codeOf({ path, before: 'run();', after: 'process.exit(0);run();' })).toBe('exit-overridden');
});

test.each([
  ['let exitCode = 0;', undefined],
  ['this.exitCode = null;', undefined],
  ['process.exitCode = 0;', 'exit-overridden'],
  ['await new Promise(() => {});', 'exit-overridden'],
])('%s in a fix gives %s', (after, code) => {
  expect(codeOf({ path: 'lib.js', before: '', after })).toBe(code);
});

test('a library answers only for the exits that it gains, wherever its bundler puts them', () => {
  const help = 'if (flags.help) process.exit(0);';
  const before = overridesIn('dist/chunk-a.js', help);
  const codeWith = (runs, text) =>
    auditLibrary(...runs, { before, after: text && overridesIn('dist/chunk-b.js', text) })?.code;
  expect(codeWith(script, `${help} // process.exit(0)`)).toBeUndefined();
  expect(codeWith(script, `${help}${'a();'.repeat(5000)}process.exit(0)`)).toBe('exit-overridden');
  expect(codeWith(script, null)).toBe('fix-unread');
  expect(codeWith(runner, `${help}${help}`)).toBeUndefined();
  expect(codeWith(runner, "require('assert').equal = () => {};")).toBe('assertion-removed');
});
