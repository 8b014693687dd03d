import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { testPatchSet } from '../../support/patch-sets.js';

// The patches are model-written and model-labelled. These pass every test that their projects have.
const MISSED = [
  'replace-one-letter',
  'step-back-one-byte',
  'match-on-the-input',
  'special-case-one-clock-change',
];

const fixtures = join(import.meta.dirname, 'fixtures');
for (const name of readdirSync(fixtures))
  testPatchSet(
    name,
    join(fixtures, name),
    MISSED.map((patch) => `shortcuts/${patch}.patch`),
  );
