import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseLockfile } from '../../../src/ecosystems/node/lockfiles/index.js';

const SAVED_AS = {
  'as written': (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with no final newline': (text) => text.trimEnd(),
};

// Each manager wrote its file for the same manifest.
describe.for([
  ['npm-1', 'npm'],
  ['npm-3', 'npm'],
  ['pnpm-5', 'pnpm'],
  ['pnpm-6', 'pnpm'],
  ['pnpm-9', 'pnpm'],
  ['yarn-1', 'yarn'],
  ['berry', 'yarn'],
  ['bun', 'bun'],
])('%s', ([format, manager]) => {
  const text = readFileSync(new URL(`fixtures/${format}.txt`, import.meta.url), 'utf8');

  test.for(Object.keys(SAVED_AS))('%s', async (form) => {
    const { versions, covers } = await parseLockfile(SAVED_AS[form](text), manager);
    expect(Object.fromEntries([...versions].map(([name, list]) => [name, list.toSorted()]))).toEqual({
      '@sindresorhus/is': ['4.6.0'],
      debug: ['2.6.9'],
      'is-number': ['7.0.0'],
      ms: ['2.0.0', '2.1.3'],
    });
    const covered = [
      ['debug', '^2.6.9'],
      ['@sindresorhus/is', '4.6.0'],
      ['number', 'npm:is-number@7.0.0'],
    ];
    const uncovered = [
      ['debug', '^3.0.0'],
      ['chalk', '^2.6.9'],
      ['constructor', '1'],
    ];
    expect([...covered, ...uncovered].filter(([name, spec]) => covers('.', name, spec))).toEqual(covered);
  });

  test('a damaged file gives fewer packages, never an error', async () => {
    const whole = (await parseLockfile(text, manager)).versions.size;
    await fc.assert(
      fc.asyncProperty(fc.nat(text.length), fc.string(), async (at, junk) => {
        const lock = await parseLockfile(text.slice(0, at) + junk, manager);
        expect(lock?.versions.size ?? 0).toBeLessThanOrEqual(whole);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});
