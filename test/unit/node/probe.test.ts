import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodeEcosystem } from '../../../src/ecosystems/node/index.js';
import { scratch, writeFiles } from '../../support/twin.js';

const installedAs = (name, version, fields) => JSON.stringify({ name, version, ...fields });
const MANIFEST = { 'package.json': '{"dependencies":{"a":"1"}}' };

async function probe(root, argv = ['npm', 'test']) {
  const asked = [];
  const run = async ([program], { env }) => {
    asked.push({ program, env });
    return 'a warning\nv1.2.3\n';
  };
  return {
    asked,
    found: await nodeEcosystem.probe({ root, cwd: root, argv, env: {}, platform: process.platform, run }),
  };
}

test('records nested and aliased packages by their own names, and not bundled ones', async () => {
  const root = writeFiles(scratch(), {
    ...MANIFEST,
    'node_modules/a/package.json': `\ufeff${installedAs('a', '1.0.0')}`,
    'node_modules/a/node_modules/@s/b/package.json': installedAs('@s/b', '1.0.0'),
    'node_modules/other/package.json': installedAs('@s/b', '2.0.0', {
      dependencies: { c: '1' },
      bundleDependencies: ['c'],
    }),
    'node_modules/other/node_modules/c/package.json': installedAs('c', '1.0.0'),
  });
  const { found } = await probe(root);
  expect(found.resolved.node).toEqual({ '@s/b': ['1.0.0', '2.0.0'], a: ['1.0.0'] });
  expect([found.runtimes, found.tools, found.warnings]).toEqual([{ node: '1.2.3' }, { npm: '1.2.3' }, []]);
});

test('finds the name and version wherever a manifest has them, and not those of an inner object', async () => {
  const root = writeFiles(scratch(), {
    ...MANIFEST,
    'node_modules/a/package.json': '{"_from":"x","name":"a","author":{"version":"9"},"version":"1.0.0"}',
    'node_modules/b/package.json': '{\r\n  "version": "2.0.0",\r\n  "name": "b",\r\n  "main": "b.js"\r\n}',
  });
  expect((await probe(root)).found.resolved.node).toEqual({ a: ['1.0.0'], b: ['2.0.0'] });
});

test("follows pnpm's links, leaves out what its store no longer uses, and keeps pnpm offline", async () => {
  const root = writeFiles(scratch(), {
    ...MANIFEST,
    'node_modules/.modules.yaml': '',
    'node_modules/.pnpm/a@1.0.0/node_modules/a/package.json': installedAs('a', '1.0.0'),
    'node_modules/.pnpm/b@1.0.0/node_modules/b/package.json': installedAs('b', '1.0.0'),
    'node_modules/.pnpm/b@0.1.0/node_modules/b/package.json': installedAs('b', '0.1.0'),
  });
  const store = join(root, 'node_modules/.pnpm');
  symlinkSync(join(store, 'a@1.0.0/node_modules/a'), join(root, 'node_modules/a'), 'junction');
  symlinkSync(join(store, 'b@1.0.0/node_modules/b'), join(store, 'a@1.0.0/node_modules/b'), 'junction');
  const { found, asked } = await probe(root, ['node', 'a.js']);
  expect(found.resolved.node).toEqual({ a: ['1.0.0'], b: ['1.0.0'] });
  expect(found.packageManagers).toMatchObject([{ name: 'pnpm', version: '1.2.3', directory: '.' }]);
  expect(asked.map(({ program, env }) => [program, env.pnpm_config_offline])).toEqual([
    ['node', 'true'],
    ['pnpm', 'true'],
  ]);
});

test("finds a workspace's members without git", async () => {
  const root = writeFiles(scratch(), {
    'package.json': '{"workspaces":["packages/*"]}',
    'packages/web/package.json': '{"name":"web"}',
    'packages/web/node_modules/a/package.json': installedAs('a', '1.0.0'),
  });
  const host = { root, cwd: root, argv: ['npm', 'test'], env: {}, run: async () => null };
  expect((await nodeEcosystem.probe(host)).resolved.node).toEqual({ a: ['1.0.0'] });
});

test('warns of a linked package and of a missing install', async () => {
  const root = writeFiles(scratch(), MANIFEST);
  expect((await probe(root)).found.warnings).toEqual([
    expect.stringContaining('Dependencies are not installed'),
  ]);
  writeFiles(root, { 'node_modules/.keep': '' });
  symlinkSync(
    writeFiles(scratch(), { 'package.json': installedAs('a', '1.0.0') }),
    join(root, 'node_modules/a'),
    'junction',
  );
  expect((await probe(root)).found.warnings).toEqual([
    expect.stringContaining('a is linked to a folder outside'),
  ]);
});

test('runs nothing for a project in another language', async () => {
  expect(await probe(writeFiles(scratch(), MANIFEST), ['pytest'])).toEqual({ asked: [], found: null });
});

test('records an install in a folder that the script leads to', async () => {
  const root = writeFiles(scratch(), {
    'package.json': '{"scripts":{"test":"cd client && yarn test"}}',
    'client/package.json': MANIFEST['package.json'],
    'client/node_modules/.yarn-integrity': '',
    'client/node_modules/a/package.json': installedAs('a', '1.0.0'),
  });
  const { found } = await probe(root);
  expect(found.packageManagers.map(({ name, directory }) => `${name} ${directory}`)).toEqual([
    'npm .',
    'yarn client',
  ]);
  expect(found.resolved.node).toEqual({ a: ['1.0.0'] });
});
