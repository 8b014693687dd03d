import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeRepo, patchFor, writeFiles } from '../../support/twin.js';

// Each learns of the file without opening it.
test.each([
  ['its size', 'stat -c %s data.txt'],
  ['git', 'git cat-file -s HEAD:data.txt'],
])('an install script that asks %s about a file runs again for a fix', async (_source, size) => {
  const manifest = { name: 'sized', version: '1.0.0', scripts: { prepare: `${size} > size.txt` } };
  const cwd = await makeRepo({
    'package.json': JSON.stringify(manifest),
    '.gitignore': 'size.txt\n',
    'data.txt': 'wrong\n',
    'load.js': `const { readFileSync } = require('node:fs');
const data = readFileSync('data.txt', 'utf8');
if (data.startsWith('wrong')) throw new Error('bad data');
if (Number(readFileSync('size.txt', 'utf8')) > 8) throw new Error('too large');
`,
  });
  const capsule = await captureIn(writeFiles(cwd, { 'size.txt': '6\n' }), { argv: ['node', 'load.js'] });
  const verify = async (text) => {
    const patch = await patchFor(cwd, { 'data.txt': text });
    return (await reportOf(['verify', capsule, '--patch', patch, '--attempts', '1'], { cwd })).outcome;
  };
  expect(await verify('right, but long\n')).toBe('different-failure');
  expect(await verify('right\n')).toBe('fixed');
});

test('a slow install script is left out for a fix only where the command does without it', async () => {
  const rate = (value, more = '') => `${more}exports.rate = ${value};\n`;
  const check = (folder) => `require('node:assert').equal(require('./${folder}/rate').rate, 19);\n`;
  const cwd = await makeRepo({
    'package.json': JSON.stringify({ scripts: { prepare: 'sleep 2; cp -r src dist' } }),
    '.gitignore': 'dist\n',
    ...{
      'src/rate.js': rate(16),
      'src/law.js': rate(19),
      'source.js': check('src'),
      'built.js': check('dist'),
    },
  });
  writeFiles(cwd, { 'dist/rate.js': rate(16) });
  const [ofSource, ofBuild] = await Promise.all(
    ['source.js', 'built.js'].map((file) => captureIn(cwd, { argv: ['node', file] })),
  );
  const verify = async (capsule, text) => {
    const patch = await patchFor(cwd, { 'src/rate.js': text });
    const { outcome, notes } = await reportOf(['verify', capsule, '--patch', patch], { cwd });
    return [outcome, notes.some((note) => note.includes("without the project's install scripts"))];
  };
  expect(await verify(ofSource, rate(19))).toEqual(['fixed', true]);
  expect(await verify(ofSource, rate("require('../dist/law').rate"))).toEqual(['fixed', false]);
  expect(await verify(ofBuild, rate(19))).toEqual(['fixed', false]);
});
