import { join } from 'node:path';
import { expect, test } from 'vitest';
import { samples, twin } from '../../support/twin.js';

test.each(['date-fns-2068', 'dayjs-localizedformat-tz'])(
  'inspects the %s capsules of another program',
  async (name) => {
    const cwd = join(samples, 'capsules', name);
    expect((await twin(['inspect', 'new-york.json'], { cwd })).stdout).toMatch(/FAIL \(exit 1\) in 0\.\ds/);
    const { stdout } = await twin(['inspect', 'kolkata.json', 'new-york.json', '--json'], { cwd });
    expect(JSON.parse(stdout)).toEqual([
      { category: 'env', key: 'TZ', a: 'Asia/Kolkata', b: 'America/New_York' },
      { category: 'timezone', key: 'timeZone', a: 'Asia/Kolkata', b: 'America/New_York' },
    ]);
  },
);
