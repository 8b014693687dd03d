import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reportOn, stageCase } from '../../support/cases.js';
import { checkout } from '../../support/twin.js';

test('bisect finds the package that drifted', async () => {
  const staged = await stageCase(join(checkout, 'test/system/conda/python/fixtures/pip-drift'), {
    good: true,
  });
  const report = await reportOn(staged, 'bisect', '--good', staged.goodCapsule);
  expect(report.minimal, JSON.stringify(report)).toMatchObject([
    { category: 'package', key: 'packaging', lastGood: '21.3', firstBad: '22.0' },
  ]);
});
