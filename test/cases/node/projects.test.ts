import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { networkSettings, reportOn } from '../../support/cases.js';
import {
  explained,
  json,
  managerOf,
  stageIsPromise,
  stageProject,
  verifyFiles,
} from '../../support/node-projects.js';
import { scratch, twin, writeFiles } from '../../support/twin.js';

const expectFixed = (report) => expect(report.outcome, explained(report)).toBe('fixed');
const addon = (answer) => `#include <node.h>
NODE_MODULE_INIT() {
  auto isolate = context->GetIsolate();
  auto key = v8::String::NewFromUtf8Literal(isolate, "answer");
  exports->Set(context, key, v8::Integer::New(isolate, ${answer})).Check();
}
`;

test("native addons, a dependency's and the project's own, are built for the replay's Node", async () => {
  const staged = await stageProject(
    {
      'package.json': json({ name: 'addon', dependencies: { bufferutil: '4.0.8' } }),
      '.npmrc': 'build-from-source=true\n',
      'binding.gyp': json({ targets: [{ target_name: 'addon', sources: ['addon.cc'] }] }),
      'addon.cc': addon(41),
      'check.js': `require('bufferutil/build/Release/bufferutil.node');
require('node:assert').strictEqual(require('./build/Release/addon.node').answer, 42);
`,
    },
    {
      node: '22.22.3',
      setup: ['npm_config_nodedir="$(dirname "$(command -v node)")/.." npm install'],
      command: ['node', 'check.js'],
      failureContains: '41 !== 42',
    },
  );
  expectFixed(await verifyFiles(staged, { 'addon.cc': addon(42) }));
});

test('pnpm workspaces: a drifted esbuild gets its own binary, and a catalog releases it', async () => {
  const workspace = (range) => json({ packages: ['packages/*'], catalog: { esbuild: range } });
  const staged = await stageProject(
    {
      'package.json': json({ private: true, packageManager: 'pnpm@10.20.0' }),
      'pnpm-workspace.yaml': workspace('~0.21.4'),
      'packages/app/package.json': json({
        name: 'app',
        scripts: { test: `echo "built with $(esbuild --version)" && test "$(esbuild --version)" = 0.21.5` },
        devDependencies: { esbuild: 'catalog:' },
      }),
    },
    {
      tools: { pnpm: '10.20.0' },
      setup: ['pnpm install'],
      drift: [
        "sed -i 's/~0/0/' pnpm-workspace.yaml",
        'pnpm install --no-frozen-lockfile',
        'git checkout -q .',
      ],
      cwd: 'packages/app',
      command: ['pnpm', 'test'],
      failureContains: 'built with 0.21.4',
    },
  );
  expectFixed(await verifyFiles(staged, { 'pnpm-workspace.yaml': workspace('~0.21.5') }));
});

test("Yarn's own patch of TypeScript follows a pin, and a program runs from the pinned copy", async () => {
  const staged = await stageProject(
    {
      'package.json': json({
        packageManager: 'yarn@4.16.0',
        scripts: { test: 'tsc --version && test "$(tsc --version)" = "Version 4.0.8"' },
        devDependencies: { typescript: '~4.0.2' },
      }),
    },
    {
      tools: { yarn: '4.16.0' },
      setup: ['yarn install'],
      drift: ["sed -i 's/~4.0.2/4.0.2/' package.json", 'yarn install'],
      command: ['yarn', 'test'],
      failureContains: 'Version 4.0.2',
    },
  );
  const capsule = JSON.parse(readFileSync(staged.capsule, 'utf8'));
  const clean = { ...capsule, repo: { ...capsule.repo, diff: '', dirty: false } };
  const file = join(writeFiles(scratch(), { 'clean.json': json(clean) }), 'clean.json');
  const report = await reportOn({ ...staged, capsule: file }, 'replay');
  expect(report.verdict, explained(report)).toBe('reproduced');
});

test('a Yarn release that the project holds runs, though no registry has it', async () => {
  const staged = await stageProject(
    {
      '.gitignore': '.pnp.*\n.yarn\n',
      '.yarnrc.yml': 'yarnPath: own-yarn.cjs\n',
      'package.json': json({ scripts: { test: 'echo "ran on $npm_config_user_agent" && false' } }),
    },
    {
      tools: { yarn: '4.16.0' },
      setup: [`sed 's/"4[.]16[.]0"/"4.16.0-own.1"/g' "$(command -v yarn)" > own-yarn.cjs`, 'yarn install'],
      command: ['yarn', 'test'],
      failureContains: 'yarn/4.16.0-own.1',
    },
  );
  const report = await reportOn(staged, 'replay');
  expect(report.verdict, explained(report)).toBe('reproduced');
  expect(report.attempts[0].keyLines.join()).toContain('yarn/4.16.0-own.1');
  expect(report.notes.join()).not.toContain('not to be had');
});

test('a tool that npx downloads is there for offline attempts', async () => {
  const staged = await stageProject(
    { 'settings.yml': 'a: [1\n' },
    {
      env: networkSettings,
      setup: [],
      command: ['npx', '--yes', 'js-yaml@4.1.0', 'settings.yml'],
      failureContains: 'unexpected end of the stream',
    },
  );
  const report = await verifyFiles(staged, { 'settings.yml': 'a: [1]\n' });
  expectFixed(report);
  const [offline] = (await twin(['logs', report.runId])).stdout.split('for its downloads');
  expect(offline).not.toContain('times)');
});

test.for([
  ['pnpm', '10.20.0'],
  ['yarn', '4.16.0'],
])('%s %s: a fixed library stands in for a transitive dependency', async ([name, version]) => {
  const staged = await stageIsPromise(managerOf(name, version), { locked: '2.2.0' });
  const library = writeFiles(scratch(), {
    'package.json': json({ name: 'is-promise', version: '3.0.0', dependencies: { ms: '2.1.3' } }),
    'index.js': "require('ms');\nmodule.exports = (value) => typeof value?.then === 'function';\n",
  });
  expectFixed(await reportOn(staged, 'verify', '--package', `is-promise=${library}`));
  writeFiles(library, { 'index.js': "require('./lib/stop.js');\n", 'lib/stop.js': 'process.exit(0);\n' });
  const hollow = await reportOn(staged, 'verify', '--package', `is-promise=${library}`);
  expect(hollow.reason?.code, explained(hollow)).toBe('exit-overridden');
});

test('pnpm workspaces with no root manifest: the noted --setup builds a library again for a fix', async () => {
  const staged = await stageProject(
    {
      'pnpm-workspace.yaml': 'packages: [app, lib]\n',
      'lib/package.json': json({
        name: 'lib',
        main: 'dist/index.js',
        scripts: { build: 'mkdir -p dist && cp source.js dist/index.js' },
      }),
      'lib/source.js': 'module.exports = 41;\n',
      'app/package.json': json({ name: 'app', dependencies: { lib: 'workspace:*', ms: '2.1.3' } }),
      'app/check.js': "require('ms');\nrequire('node:assert').strictEqual(require('lib'), 42);\n",
    },
    {
      tools: { pnpm: '10.20.0' },
      setup: ['pnpm install', 'pnpm -r run build'],
      cwd: 'app',
      command: ['node', 'check.js'],
      failureContains: '41 !== 42',
    },
  );
  const unbuilt = await reportOn(staged, 'replay', '--attempts', '1');
  expect(unbuilt.verdict, explained(unbuilt)).toBe('different-failure');
  const [, setup] = /pass --setup '(.*)'/.exec(unbuilt.notes.join('\n'));
  expectFixed(await verifyFiles(staged, { 'lib/source.js': 'module.exports = 42;\n' }, '--setup', setup));
});
