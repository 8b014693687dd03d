import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdictFrom, npm, sourceRepo } from '../../support/install.js';
import { scratch } from '../../support/twin.js';

test('a global install from a git URL says to pack it first, and that way works', async () => {
  const [prefix, url] = [scratch(), `git+file://${await sourceRepo()}`];
  const install = (what) => npm(prefix, 'install', '--global', '--prefix', prefix, what);
  await expect(install(url)).rejects.toThrow('Pack it first');
  await install(join(prefix, (await npm(prefix, 'pack', url)).stdout.split('\n').at(-1)));
  await expectVerdictFrom(join(prefix, 'bin/twin'));
});
