import { join } from 'node:path';
import { test } from 'vitest';
import { expectVerdicts, stageCase } from '../../support/cases.js';
import { samples } from '../../support/twin.js';

// The other Node cases are in npm.samples.test.ts.
test.for(['bun-tz-unset', 'clock-31st', 'yarn-pnp-require-cache'])('%s', async (name) => {
  await expectVerdicts(await stageCase(join(samples, 'cases', name)));
});
