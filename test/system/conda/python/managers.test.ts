import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdicts, stageCase } from '../../../support/cases.js';
import { pythonToolchains } from '../../../support/python.js';

test.each([
  ['pip', /packaging 24\.1 → 21\.3, pyparsing absent → /],
  ['uv', /werkzeug 3\.0\.1 → 2\.3\.8\./],
  ['poetry', /itsdangerous 2\.[1-9]\S* → 2\.0\.1\./],
])('with %s, only a fix that excludes the drifted version releases it', async (manager, change) => {
  const folder = join(import.meta.dirname, 'fixtures', `${manager}-drift`);
  const staged = await stageCase(folder, { toolchains: pythonToolchains });
  expect(JSON.parse(readFileSync(staged.capsule, 'utf8')).packageManagers).toMatchObject([{ name: manager }]);
  const { fixed } = await expectVerdicts(staged);
  expect(fixed.notes.join('\n')).toMatch(change);
});
