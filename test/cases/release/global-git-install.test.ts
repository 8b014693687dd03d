import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveGit } from '../../support/git-server.js';
import { expectVerdictFrom, npm, sourceRepo } from '../../support/install.js';
import { checkout, scratch } from '../../support/twin.js';

test('a global install from a git URL is whole, knows that URL without its login, and gives a verdict', async () => {
  const [prefix, server] = [scratch(), await serveGit({ 'twin.git': await sourceRepo() })];
  onTestFinished(server.close);
  vi.stubEnv('GIT_SSL_CAINFO', server.env.GIT_SSL_CAINFO);
  const global = ['--global', '--prefix', prefix];
  await npm(prefix, 'install', ...global, '--allow-git=root', `git+https://me:pw@${server.host}/twin.git`);
  const installed = join(prefix, 'lib/node_modules/twin-mcp');
  expect(lstatSync(installed).isDirectory()).toBe(true);
  // It fails when a dependency is missing.
  await npm(prefix, 'ls', ...global, '--all');
  const { repository } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const declared = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8')).repository;
  expect(repository).toEqual(declared ?? { type: 'git', url: `git+${server.url}/twin.git` });
  await expectVerdictFrom(join(prefix, 'bin/twin'));
});
