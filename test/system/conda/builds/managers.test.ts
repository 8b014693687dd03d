import { test } from 'vitest';
import { buildCases, expectOutcome, stageBuild } from '../../../support/builds.js';
import { casesUsing } from '../../../support/cases.js';

// Either verdict needs a baseline that reproduces the failure.
test.for(casesUsing(buildCases, 'go', 'rustc'))('%s', async ([, folder]) => {
  const staged = await stageBuild(folder);
  await expectOutcome(staged, 'fix', 'fixed');
  await expectOutcome(staged, 'wrong', 'still-failing');
});

// These take far longer, so their wrong fixes are in test/cases.
test.for(casesUsing(buildCases, 'java'))('%s', async ([, folder]) => {
  await expectOutcome(await stageBuild(folder), 'fix', 'fixed');
});
