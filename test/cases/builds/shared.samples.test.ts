import { join } from 'node:path';
import { test } from 'vitest';
import { casesUsing, expectVerdicts, stageCase } from '../../support/cases.js';
import { samples } from '../../support/twin.js';

test.for(casesUsing(join(samples, 'cases'), 'go', 'rustc', 'java'))('%s', async ([, folder]) => {
  await expectVerdicts(await stageCase(folder));
});
