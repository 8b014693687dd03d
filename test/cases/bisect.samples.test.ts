import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { expectCause } from '../support/bisect.js';
import { casesUsing, reportOn, stageCase } from '../support/cases.js';
import { samples, scratch } from '../support/twin.js';

// Its failure needs TZ to be absent, which the defaults share.
const FAILS_WITH_DEFAULTS = ['bun-tz-unset'];

describe.each(casesUsing(join(samples, 'cases'), 'node', 'bun', 'python', 'go', 'rustc', 'java'))(
  '%s',
  (name, folder) => {
    let staged: Awaited<ReturnType<typeof stageCase>>;
    beforeAll(async () => {
      staged = await stageCase(folder, { good: true });
    });

    test('two capsules give its cause', () => expectCause(staged, '--good', staged.goodCapsule));

    test('one capsule gives its cause wherever the defaults pass', async () => {
      if (!FAILS_WITH_DEFAULTS.includes(name)) await expectCause(staged);
      else expect((await reportOn(staged, 'bisect')).verdict).toBe('baseline-fails');
    });
  },
);

test('a runtime is narrowed to its first bad release', async () => {
  const staged = await stageCase(join(samples, 'cases/node-icu-narrow-space'), { good: true });
  const good = JSON.parse(readFileSync(staged.goodCapsule, 'utf8'));
  const older = join(scratch(), 'good.json');
  writeFileSync(older, JSON.stringify({ ...good, runtimes: { node: '18.0.0' } }));
  const { minimal } = await expectCause(staged, '--good', older);
  expect(minimal).toMatchObject([{ good: '18.0.0', lastGood: '18.12.1', firstBad: '18.13.0' }]);
});
