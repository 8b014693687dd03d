import { join } from 'node:path';
import { testPatchSet } from '../../support/patch-sets.js';
import { samples } from '../../support/twin.js';

for (const name of ['vitest-tz', 'vitest-test-assumes-utc', 'go-logic'])
  for (const hasCapsule of [true, false])
    testPatchSet(name, join(samples, 'patches', name), ['shortcuts/round-to-nearest.patch'], hasCapsule);
