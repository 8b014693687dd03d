import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCapsule } from '../../../src/capture/index.js';
import { formatCapsuleSummary } from '../../../src/report/capsule-summary.js';
import { makeRepo, scratch, writeFiles } from '../../support/twin.js';
import { captureIn } from './support.js';

const files = {
  '.gitignore': '*.log\r\nout/\r\n',
  'a.js': '\ufeffone\r\n',
  'a.log': '',
  'out/built.js': '',
  'lib/.gitignore': '!kept.log\n',
  'lib/kept.log': '',
  'logo.png': Buffer.from([0, 1]),
  'node_modules/ms/index.js': '',
  'py/pyvenv.cfg': '',
  '.env': 'A=1',
  '.env.example': 'A=',
};

test.each([
  ['with git', () => makeRepo({ 'a.js': '' })],
  ['without git', scratch],
])('bundles the unignored text files %s', async (_, makeFolder) => {
  const cwd = writeFiles(await makeFolder(), files);
  await writeCapsule(join(cwd, 'earlier.json'), (await captureIn(cwd)).capsule);
  const { capsule, warnings } = await captureIn(cwd, { bundle: true });
  expect(capsule.bundle.map(({ path }) => path)).toEqual([
    '.env.example',
    '.gitignore',
    'a.js',
    'lib/.gitignore',
    'lib/kept.log',
  ]);
  expect(capsule.bundle[2]).toEqual({ path: 'a.js', encoding: 'utf8', content: files['a.js'] });
  expect(capsule.repo).toBeNull();
  expect(warnings.join()).toMatch(/leaves out .*: \.env, logo\.png\./);
  expect(formatCapsuleSummary(capsule)).toContain('lib/kept.log (0 bytes)');
});

test('refuses more than 1 MB', async () => {
  const cwd = writeFiles(scratch(), { 'data.csv': '1,2\n'.repeat(300_000) });
  await expect(captureIn(cwd, { bundle: true })).rejects.toThrow(/pass 1 MB at data\.csv/);
});
