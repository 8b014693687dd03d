import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectVerdicts, hostToolchains, reportOn } from '../../support/cases.js';
import { AS_ROOT, listedInOrder, stageSituation } from '../../support/situations.js';
import { samples } from '../../support/twin.js';

const folderOf = (name) => join(samples, 'situations', name);
const steps = readdirSync(join(folderOf('ruby-listing-order'), 'repo/steps')).sort();
const mixedSteps = [0, 2, 3, 1].map((at) => steps[at]);
const FIXED_IN_TESTS = ['gitconfig-default-branch', 'root-reads-anything-tox'];
const plain = { options: [] };

// The last of each is what the sample gives only in words.
test.for([
  ['crlf-checkout', 'system', 'lineEnds', plain],
  ['gitconfig-default-branch', 'file', '~/.gitconfig', {}],
  ['ignored-dotenv', 'file', '.env', {}],
  ['import-wrong-case', 'system', 'caseInsensitive', { ...plain, how: '' }],
  ['path-with-space', 'system', 'path', plain],
  ['root-reads-anything-tox', 'system', 'user', { ...plain, as: AS_ROOT, how: 'PATH=$PWD/.venv/bin:$PATH' }],
  [
    'ruby-listing-order',
    'system',
    'listingOrder',
    { ...plain, as: AS_ROOT, how: listedInOrder('steps', mixedSteps) },
  ],
  ['terminal-width-make', 'system', 'terminal', { ...plain, how: '', terminal: { columns: 160, rows: 40 } }],
])('%s', async ([name, category, key, settings]) => {
  const env = await hostToolchains({ python: '3.12.15' });
  const staged = await stageSituation(folderOf(name), { ...settings, env });
  // This one's wrong fix asks for the file under yet another name, which is another failure.
  if (name !== 'import-wrong-case')
    await expectVerdicts({ ...staged, spec: { testAtFault: FIXED_IN_TESTS.includes(name) } });
  const report = await reportOn(staged, 'bisect');
  expect(report.minimal, JSON.stringify(report, null, 1)).toMatchObject([{ category, key }]);
});
