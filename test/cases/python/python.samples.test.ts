import { join } from 'node:path';
import { test } from 'vitest';
import { casesUsing, expectVerdicts, stageCase } from '../../support/cases.js';
import { samples } from '../../support/twin.js';

test.each(casesUsing(join(samples, 'cases'), 'python'))('%s', async (_name, folder) => {
  await expectVerdicts(await stageCase(folder));
});
