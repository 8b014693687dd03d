import { expect, test } from 'vitest';
import { readRun } from '../../../src/failure/index.js';

test('a test method whose name starts with a capital is no class', () => {
  const output =
    '[ERROR] shop.CartTest.Bug325 -- Time elapsed: 0.01 s <<< FAILURE!\njava.lang.AssertionError: no\n';
  expect(readRun({ exitCode: 1, output }).failures).toMatchObject([
    { kind: 'test', name: 'CartTest > Bug325' },
  ]);
});
