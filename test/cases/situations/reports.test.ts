import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdicts, hostToolchains, reportOn } from '../../support/cases.js';
import { stageSituation } from '../../support/situations.js';

// Each is a model-written project that shows the cause of the public report in its case.json.
const fixtures = join(import.meta.dirname, 'fixtures');

test.for(readdirSync(fixtures))('%s', async (name) => {
  const env = await hostToolchains({ python: '3.12.15' });
  const staged = await stageSituation(join(fixtures, name), { env });
  await expectVerdicts(staged);
  const report = await reportOn(staged, 'bisect');
  expect(report.minimal, JSON.stringify(report, null, 1)).toMatchObject(staged.spec.minimalCause);
});
