import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_CAPSULE_BYTES, parseCapsule } from '../../../src/capsule/index.js';
import { TwinError } from '../../../src/support/errors.js';
import { recorded, sampleCapsule } from '../../support/capsule.js';

const json = (changes = {}) => JSON.stringify(sampleCapsule(changes), null, 2);
const file = (path) => ({ path, encoding: 'utf8', content: '' });

test('a byte-order mark, CRLF, a code fence and unknown fields change nothing', () => {
  const saved = `\ufeff${json({ later: 1 }).replaceAll('\n', '\r\n')}\r\n`;
  expect(parseCapsule(Buffer.from(saved))).toEqual(sampleCapsule());
  expect(parseCapsule(['```json', json(), '```'].join('\r\n'))).toEqual(sampleCapsule());
  expect(parseCapsule(saved)).toEqual(sampleCapsule());
});

test.each([
  ['empty', ' \n', /is empty/],
  ['cut', json().slice(0, 300), /cut short/],
  ['broken', json().replace('"twin": 1,', '"twin": 1'), /not valid JSON/],
  ['newer', '{"twin": 2}', /format 2, which is newer/],
  ['another JSON file', '{"name": "shop"}', /not a twin capsule/],
  ['UTF-16', Buffer.from(`\ufeff${json()}`, 'utf16le'), /UTF-16/],
  ['big-endian UTF-16', Buffer.from(`\ufeff${json()}`, 'utf16le').swap16(), /UTF-16/],
  ['a login page', '\n<!DOCTYPE html><title>Sign in</title>', /login page/],
  ['too large', json().padEnd(MAX_CAPSULE_BYTES + 1), /larger than 5 MB/],
  ['too deep', `{"twin": 1, "x": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, /nested too deeply/],
])('says that the input is %s', (_, input, message) => {
  expect(() => parseCapsule(input)).toThrow(message);
});

test('an error does not quote a file that was named by mistake', () => {
  expect(() => parseCapsule('hunter2 is my password')).toThrow(/^the capsule is not valid JSON$/);
});

test.each([
  '..',
  '../x',
  'a/../../x',
  '/etc',
  'C:/x',
  'a\\..\\..',
  '.git',
  'a/.GIT/hooks',
  '.git./x',
  'git~1/x',
  '.g\u200cit/x',
  'a\0',
])('refuses the path %j', (path) => {
  const manager = {
    name: 'npm',
    ecosystem: 'node',
    version: null,
    declared: null,
    lockfile: null,
    lockfileSha256: null,
  };
  for (const changes of [
    { command: { cwd: path } },
    { files: [file(path)] },
    { bundle: [file(path)] },
    { packageManagers: [{ ...manager, directory: path }] },
  ]) {
    expect(() => parseCapsule(json(changes))).toThrow(/inside the repository/);
  }
});

test('accepts names that only look dangerous', () => {
  const files = ['.github/ci.yml', '.gitignore', 'a..b/..c'].map(file);
  expect(parseCapsule(json({ files })).files).toEqual(files);
});

test.each([
  [{ repo: { commit: 'main' } }, /repo\.commit: must be a full commit hash/],
  [{ repo: { commit: 'abc1234' } }, /full commit hash/],
  [{ env: recorded({ 'A;B': '1' }) }, /not a variable name/],
  [{ env: recorded({ TZ: 'a\0b' }) }, /NUL/],
  [{ command: { argv: ['npm', 'a\0'] } }, /NUL/],
  [{ command: { argv: [''] } }, /must name a program/],
  [{ runtimes: { node: '20\n21' } }, /control characters/],
])('refuses %j', (changes, message) => {
  expect(() => parseCapsule(json(changes))).toThrow(message);
});

test('an odd remote, and a Windows name without a value, do not stop a capsule from loading', () => {
  const capsule = parseCapsule(
    json({ repo: { remote: '--upload-pack=x' }, env: { 'ProgramFiles(x86)': { state: 'set' } } }),
  );
  expect(capsule.repo.remote).toBe('--upload-pack=x');
  expect(capsule.env).toEqual({});
});

test('prototype keys are harmless', () => {
  const text = json({ resolved: { node: { PROTO: ['1'], constructor: ['2'] } }, PROTO: { origin: 'mcp' } });
  const capsule = parseCapsule(text.replaceAll('PROTO', '__proto__'));
  expect(Object.entries(capsule.resolved.node)).toEqual([['constructor', ['2']]]);
  expect(Object.getPrototypeOf(capsule.resolved.node)).toBe(Object.prototype);
  expect(capsule.origin).toBeUndefined();
});

test('any field replaced by any value gives a capsule or an explained error', () => {
  const keys = fc.constantFrom(...Object.keys(sampleCapsule()));
  fc.assert(
    fc.property(keys, fc.jsonValue(), (key, value) => {
      try {
        return parseCapsule(json({ [key]: value })).twin === 1;
      } catch (error) {
        return error instanceof TwinError;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
