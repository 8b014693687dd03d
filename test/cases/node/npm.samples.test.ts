import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdicts, stageCase } from '../../support/cases.js';
import { samples } from '../../support/twin.js';

const stage = (name) => stageCase(join(samples, 'cases', name));

test.for([
  'drift-npm-transitive',
  'env-shadows-dotenv',
  'locale-number-format',
  'node-env-production',
  'node-icu-narrow-space',
  'tz-and-node-tzdata',
])('%s', async (name) => {
  await expectVerdicts(await stage(name));
});

test('tz-dst-moment, whose patches install nothing', async () => {
  const { fixed, wrong } = await expectVerdicts(await stage('tz-dst-moment'));
  const installs = [...fixed.steps, ...wrong.steps].filter(({ id }) => id.startsWith('node-'));
  expect(new Set(installs.map(({ title, cached }) => `${title}: ${cached}`))).toEqual(
    new Set(['install dependencies (npm ci): true']),
  );
});
