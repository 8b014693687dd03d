import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellCommand } from '../../../src/support/shell.js';

test('a shell reads quoted words back unchanged', () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (words) => {
      const { stdout } = execaSync('sh', ['-c', shellCommand(['printf', '%s\\0', ...words])]);
      expect(stdout.split('\0').slice(0, -1)).toEqual(words);
    }),
    { seed: 1, numRuns: 40 },
  );
});
