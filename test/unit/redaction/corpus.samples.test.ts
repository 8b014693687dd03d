import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { samples } from '../../support/twin.js';
import { score } from './score.js';

test('removes every sample secret and keeps every harmless text, at 30 seeds', async () => {
  const corpus = await import(pathToFileURL(join(samples, 'corpus/secrets.mjs')).href);
  for (let seed = 1; seed <= 30; seed++) {
    expect({ seed, ...score(corpus, seed) }).toMatchObject({ seed, missed: [], changed: [] });
  }
});
