import { beforeAll, expect, test } from 'vitest';
import { buggy, captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { patchFor } from '../../support/twin.js';

// Each of these folders holds a file that the install script uses in its own way.
const uses = {
  read: 'cat read/f > /dev/null',
  copied: 'cp --reflink=auto copied/f ../copy',
  linked: 'ln linked/f ../link',
  moved: 'mv moved ../moved',
  replaced: 'rm replaced/f && echo other > replaced/f',
  peeked: 'dd if=peeked/f iflag=noatime of=/dev/null',
};

let cwd: string;
let capsule: string;
beforeAll(async () => {
  const prepare = [...Object.values(uses), 'ls -R'].join(' && ');
  cwd = await makeBugRepo({
    'package.json': JSON.stringify({ name: 'days', version: '1.0.0', scripts: { prepare } }),
    ...Object.fromEntries([...Object.keys(uses), 'listed'].map((folder) => [`${folder}/f`, 'one\n'])),
  });
  capsule = await captureIn(cwd);
  await verify({ 'day.js': `${buggy}\n` });
});

async function verify(files) {
  const patch = await patchFor(cwd, files);
  const { outcome, steps } = await reportOf(['verify', capsule, '--patch', patch, '--attempts', '1'], {
    cwd,
  });
  return { outcome, ranScripts: steps.some((step) => step.id === 'node-scripts' && !step.cached) };
}

test('install scripts do not run again for an edit to files that they never opened', async () => {
  expect(await verify({ 'day.js': mended, 'listed/f': 'two\n' })).toEqual({
    outcome: 'fixed',
    ranScripts: false,
  });
});

test.each(Object.keys(uses))('they run again for an edit to a file that they %s', async (folder) => {
  expect(await verify({ [`${folder}/f`]: 'two\n' })).toEqual({ outcome: 'still-failing', ranScripts: true });
});

test.each([
  ['added', { 'listed/g': 'one\n' }],
  ['removed', { 'listed/f': null }],
  ['emptied', { 'listed/f': '' }],
])('they run again when a file is %s', async (_change, files) => {
  expect(await verify(files)).toEqual({ outcome: 'still-failing', ranScripts: true });
});
