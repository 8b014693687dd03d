import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeRepo, patchFor, writeFiles } from '../../support/twin.js';

const program = (expected) => `#include <string.h>
#include <zlib.h>
int main(void) { return strcmp(zlibVersion(), "${expected}") != 0; }
`;

test('a library that twin.json or an option names is compiled against, and loaded', async () => {
  const repo = await makeRepo({
    'main.c': program('none'),
    'check.sh': 'cc -o /tmp/$$ main.c -lz && /tmp/$$ || { echo FAIL: zlib; exit 1; }',
  });
  const capsule = await captureIn(repo, { argv: ['sh', 'check.sh'] });
  const patch = await patchFor(repo, { 'main.c': program('1.2.11') });
  const verify = (...options) => reportOf(['verify', capsule, '--patch', patch, ...options], { cwd: repo });
  expect(await verify()).toMatchObject({ outcome: 'still-failing' });
  expect(await verify('--conda', 'zlib=1.2.11')).toMatchObject({ outcome: 'fixed' });
  writeFiles(repo, { 'twin.json': JSON.stringify({ conda: ['zlib=1.2.11'] }) });
  expect(await verify()).toMatchObject({ outcome: 'fixed' });
});
