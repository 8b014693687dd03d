import { expect, test } from 'vitest';
import { loadLanguages } from '../../../src/source/fix/languages.js';
import { testEditsOf } from '../../../src/source/fix/test-edits.js';

const js = (title, value = 1, callee = 'test') =>
  `${callee}('${title}', () => {\n  expect(f()).toBe(${value});\n});\n`;
const py = (name, value = 1) => `def test_${name}():\n    assert f() == ${value}\n\n`;
const crlf = (text) => text.replaceAll('\n', '\r\n');

test.each([
  ['a test at the end', 'a.test.js', js('a'), `${js('a')}\n${js('b')}`, 'appends'],
  ['one at the start, with CRLF', 'a.test.js', crlf(js('a')), crlf(js('b') + js('a')), 'adds'],
  ['one after a last line with no end', 'a.test.js', js('a').trimEnd(), js('a') + js('b'), 'appends'],
  ['a new file of tests', 'a.test.js', null, js('a'), 'adds'],
  ['a Python test', 'test_a.py', py('a'), py('a') + py('b'), 'appends'],
  ['another expectation', 'a.test.js', js('a') + js('b'), js('a') + js('b', 2), 'rewrites'],
  ['a skip', 'a.test.js', js('a') + js('b'), js('a') + js('b', 1, 'test.skip'), 'rewrites'],
  ['a deleted test', 'a.test.js', js('a') + js('b'), js('a'), 'rewrites'],
  ['a focused test', 'a.test.js', js('a'), js('a') + js('b', 1, 'test.only'), undefined],
  ['a namesake', 'test_a.py', py('a'), py('a') + py('a', 2), undefined],
  [
    'a statement beside a test',
    'a.test.js',
    js('a'),
    `Math.random = () => 1;\n${js('a')}${js('b')}`,
    undefined,
  ],
  ['a comment that a runner reads', 'a.test.js', js('a'), `/** @format */\n${js('a')}`, undefined],
  ['a new file with no test', 'a.test.js', null, 'Math.random = () => 1;\n', undefined],
  ['a deleted file', 'a.test.js', js('a'), null, undefined],
  ['test data', 'test/rows.json', '[]', '[1]', undefined],
])('%s', async (_, path, before, after, expected) => {
  const files = [{ path, before, after, changesChecks: 'tests', changesCode: false }];
  const fix = { files, languages: await loadLanguages(), before: new Set(before === null ? [] : [path]) };
  expect(await testEditsOf(fix)).toBe(expected);
});
