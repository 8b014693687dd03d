import { test } from 'vitest';
import { buildCases, expectOutcome, stageBuild } from '../../support/builds.js';
import { casesUsing } from '../../support/cases.js';

// Either verdict needs a baseline that reproduces the failure.
test.for(casesUsing(buildCases, 'go', 'rustc', 'java'))('%s', async ([, folder]) => {
  const staged = await stageBuild(folder);
  await expectOutcome(staged, 'fix', 'fixed');
  await expectOutcome(staged, 'wrong', 'still-failing');
});
