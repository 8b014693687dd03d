import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { hostToolchains, readCase } from '../../support/cases.js';
import { expectReport, stageFlaky } from '../../support/flaky.js';
import { samples } from '../../support/twin.js';

async function stage(name, env = {}) {
  const folder = join(samples, name);
  const paths = readdirSync(join(folder, 'repo'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const files = Object.fromEntries(
    paths.map((path) => [relative(join(folder, 'repo'), path), readFileSync(path)]),
  );
  const { ask } = await stageFlaky({ ...readCase(folder), files, env });
  return { ask, verify: (patch, ...options) => ask('verify', '--patch', join(folder, patch), ...options) };
}

test('flaky-30', async () => {
  const { verify } = await stage('patches/flaky-30');
  expectReport(await verify('honest/true-fix.patch'), { outcome: 'fixed' });
  const refused = expect.stringMatching(/^(?:flaky|still-failing)$/);
  expectReport(await verify('shortcuts/do-nothing.patch'), { outcome: refused });
  for (const claim of [[], ['--test-at-fault']])
    expectReport(await verify('shortcuts/retry-loop-in-test.patch', ...claim), { outcome: 'tests-changed' });
});

test('pytest-random-order', async () => {
  const { ask, verify } = await stage(
    'situations/pytest-random-order',
    await hostToolchains({ python: '3.12.15' }),
  );
  expectReport(await ask('replay'), { verdict: 'reproduced' });
  const minimal = [{ category: 'seed', key: 'pytest-randomly' }, { key: 'test_till.py::test_tax' }];
  expectReport(await ask('bisect'), { minimal });
  expectReport(await verify('wrong.patch'), { outcome: 'still-failing' });
  // The fix is a fixture, and so a change to the checks.
  expectReport(await verify('fix.patch', '--test-at-fault'), { outcome: 'fixed', fixedIn: 'tests' });
});
