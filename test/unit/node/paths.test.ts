import { expect, test } from 'vitest';
import { ancestorsOf, programName } from '../../../src/ecosystems/paths.js';

test.for([
  ['C:\\Program Files\\nodejs\\NPM.CMD', 'npm'],
  ['/usr/bin/python3.12', 'python3.12'],
  ['.\\pnpm.ps1', 'pnpm'],
])('%s is the program %s', ([word, name]) => {
  expect(programName(word)).toBe(name);
});

test.for([
  ['./a/b/', ['a/b', 'a', '.']],
  ['.', ['.']],
  ['', ['.']],
  ['a/../../b', ['.']],
  ['/etc', ['.']],
])('the folder %j lies in %j', ([folder, ancestors]) => {
  expect(ancestorsOf(folder)).toEqual(ancestors);
});
