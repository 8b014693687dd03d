import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdicts, reportOn } from '../../support/cases.js';
import { stageSituation } from '../../support/situations.js';
import { samples } from '../../support/twin.js';

test('cmake-release-assert', async () => {
  const staged = await stageSituation(join(samples, 'situations/cmake-release-assert'), { options: [] });
  await expectVerdicts(staged);
  expect((await reportOn(staged, 'bisect')).minimal).toMatchObject([
    { category: 'build', key: 'CMAKE_BUILD_TYPE' },
  ]);
});
