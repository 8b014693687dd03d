import { expect, test } from 'vitest';
import { reportOn } from '../../support/cases.js';
import { explained, json, stageProject, verifyFiles } from '../../support/node-projects.js';

const WAIT = "module.exports = (text) => require('ms')(text);\n";

test('npm workspaces in a subfolder: a library is built again for a fix, and nothing is installed again', async () => {
  const staged = await stageProject(
    {
      'web/package.json': json({ private: true, workspaces: ['packages/*'] }),
      'web/packages/wait/package.json': json({
        name: 'wait',
        version: '1.0.0',
        main: 'dist/index.js',
        bin: { 'check-wait': 'cli.js' },
        scripts: { prepare: 'mkdir -p dist && cp source.js dist/index.js' },
        dependencies: { ms: '2.1.3' },
      }),
      'web/packages/wait/source.js': WAIT.replace('(text);', '(text) / 1000;'),
      'web/packages/wait/cli.js':
        "#!/usr/bin/env node\nrequire('node:assert').strictEqual(require('./')('2s'), 2000);\n",
      'web/packages/app/package.json': json({
        name: 'app',
        scripts: { test: 'check-wait' },
        dependencies: { wait: '*', ms: '2.0.0' },
      }),
    },
    {
      setup: ['cd web && npm install && chmod -x packages/wait/cli.js'],
      drift: ['git config core.fileMode false && chmod +x web/packages/wait/cli.js'],
      cwd: 'web/packages/app',
      command: ['npm', 'test'],
      failureContains: '2 !== 2000',
    },
  );
  expect((await reportOn(staged, 'replay')).verdict).toBe('reproduced');
  const report = await verifyFiles(staged, { 'web/packages/wait/source.js': WAIT });
  expect(report.outcome, explained(report)).toBe('fixed');
  expect(report.steps.filter(({ id, cached }) => id === 'node-install' && !cached)).toEqual([]);
});
