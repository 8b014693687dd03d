import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa, execaNode } from 'execa';
import { describe, expect, test } from 'vitest';
import { readInstalled } from '../../../src/ecosystems/node/installed.js';
import { npmRegistry, tarballOf } from '../../support/npm-registry.js';
import { scratch, writeFiles } from '../../support/twin.js';
import { npmLock, planFor } from './planning.js';

const needs = (dependencies) => ({ dependencies });
const LATER = '2022-01-01T00:00:00Z';
const PACKAGES = {
  'leaf@1.0.0': {},
  'leaf@1.1.0': {},
  'leaf@1.2.0': { time: LATER },
  'leaf@2.0.0': {},
  'wide@1.0.0': needs({ leaf: '^1.0.0' }),
  'wide@1.1.0': needs({ leaf: '^1.2.0' }),
  'wide@2.0.0': needs({ leaf: '^2.0.0' }),
  'narrow@1.0.0': needs({ leaf: '~1.0.0' }),
  'tool@1.0.0': { optionalDependencies: { 'tool-linux': '1.0.0', 'tool-darwin': '1.0.0' } },
  'tool@1.1.0': {
    optionalDependencies: { 'tool-linux': '1.1.0', 'tool-darwin': '1.1.0' },
    bin: { tool: 'cli.sh' },
    scripts: { postinstall: 'echo built > state' },
    files: { 'cli.sh': '#!/bin/sh\necho tool 1.1' },
  },
  'tool-linux@1.0.0': { os: ['linux'] },
  'tool-linux@1.1.0': { os: ['linux'] },
  'tool-darwin@1.1.0': { os: ['darwin'] },
};

/**
 * Lays out `tree` as npm would have installed it, and runs the plan's pin program there. `locked` is what the
 * reporter's lockfile held, or null for none; `fix` has the fix's manifest and lockfile.
 */
async function pinned({ manifest, tree, locked = tree, fix, tamper, ...options }) {
  const registry = await npmRegistry(PACKAGES);
  tamper?.(registry);
  const filesOf = (fields, versions) => ({
    ...(fields && { 'package.json': fields }),
    ...(versions && { 'package-lock.json': npmLock(fields ?? manifest, versions) }),
  });
  const plan = await planFor(filesOf(manifest, locked), {
    ...options,
    registry: registry.url,
    fix: fix && filesOf(fix.manifest, fix.locked),
  });
  const root = writeFiles(scratch(), { 'package.json': '{}' });
  for (const [path, version] of Object.entries(tree)) {
    const name = basename(path) === 'alias' ? 'leaf' : basename(path);
    const content = JSON.stringify({ name, version, ...PACKAGES[`${name}@${version}`] });
    writeFiles(root, { [`node_modules/${path}/package.json`]: content });
  }
  options.arrange?.(root);
  const files = Object.entries(plan.dependencies.find(({ id }) => id === 'node-pin')?.files ?? {});
  const work = writeFiles(scratch(), Object.fromEntries(files.map(([path, text]) => [basename(path), text])));
  const run = { cwd: root, reject: false, all: true, env: { NO_PROXY: '*', no_proxy: '*' } };
  const result =
    files.length > 0 ? await execaNode(join(work, 'pin.cjs'), [join(work, 'pins.json')], run) : null;
  const at = (path) =>
    JSON.parse(readFileSync(join(root, 'node_modules', path, 'package.json'), 'utf8')).version;
  return { root, at, result, versions: readInstalled(root, [root]).versions };
}

const WIDE = { manifest: needs({ wide: '^1.0.0' }), tree: { wide: '1.0.0', leaf: '1.0.0' } };
const DRIFTED = { ...WIDE, installed: { wide: ['1.0.0'], leaf: ['1.1.0'] } };

describe('without a fix', () => {
  test('a drifted package gets the captured version', async () => {
    expect((await pinned(DRIFTED)).versions).toEqual(DRIFTED.installed);
  });

  test('two captured versions of one name each reach a dependent that admits them', async () => {
    const { at } = await pinned({
      manifest: needs({ wide: '1.0.0', narrow: '1.0.0' }),
      tree: { wide: '1.0.0', narrow: '1.0.0', leaf: '1.0.0' },
      installed: { leaf: ['1.0.0', '1.1.0'] },
    });
    expect([at('wide/node_modules/leaf'), at('leaf')]).toEqual(['1.1.0', '1.0.0']);
  });

  test('an alias is pinned by the name of its package', async () => {
    const alias = { manifest: needs({ alias: 'npm:leaf@^1.0.0' }), tree: { alias: '1.0.0' }, locked: null };
    expect((await pinned({ ...alias, installed: { leaf: ['1.1.0'] } })).at('alias')).toBe('1.1.0');
  });

  test('an outdated install keeps its version outside the range, and what that version needs', async () => {
    const installed = { wide: ['1.0.0'], leaf: ['1.1.0'] };
    const project = { manifest: needs({ wide: '^2.0.0' }), tree: { wide: '2.0.0', leaf: '2.0.0' } };
    expect((await pinned({ ...project, installed })).versions).toEqual(installed);
  });

  test('one changed pin works alone: it gets what it needs', async () => {
    const { at } = await pinned({ ...WIDE, installed: { wide: ['1.1.0'], leaf: ['1.0.0'] } });
    expect([at('wide'), at('wide/node_modules/leaf')]).toEqual(['1.1.0', '1.2.0']);
  });

  test("a Mac's capsule gets the Linux binary of the pinned version, built and linked", async () => {
    const { versions, root } = await pinned({
      manifest: needs({ tool: '^1.0.0' }),
      tree: { tool: '1.0.0', 'tool-linux': '1.0.0' },
      installed: { tool: ['1.1.0'], 'tool-darwin': ['1.1.0'] },
    });
    expect(versions).toEqual({ tool: ['1.1.0'], 'tool-linux': ['1.1.0'] });
    expect(readFileSync(join(root, 'node_modules/tool/state'), 'utf8')).toBe('built\n');
    expect((await execa(join(root, 'node_modules/.bin/tool'))).stdout).toBe('tool 1.1');
  });

  test('a package that nothing asks for is installed too', async () => {
    const { versions } = await pinned({ ...WIDE, installed: { narrow: ['1.0.0'] } });
    expect(versions).toEqual({ wide: ['1.0.0'], leaf: ['1.0.0'], narrow: ['1.0.0'] });
  });

  test('dependents that link to one copy in a store still share one', async () => {
    const { versions } = await pinned({
      manifest: needs({ wide: '1.0.0', leaf: '^1.0.0' }),
      tree: { wide: '1.0.0', '.store/leaf/node_modules/leaf': '1.0.0' },
      locked: { wide: '1.0.0', leaf: '1.0.0' },
      installed: { leaf: ['1.1.0'] },
      arrange: (root) => symlinkSync('.store/leaf/node_modules/leaf', join(root, 'node_modules/leaf')),
    });
    expect(versions.leaf).toEqual(['1.1.0']);
  });

  test("what is neither named nor locked is as of the capsule's date", async () => {
    const { at } = await pinned({ ...WIDE, tree: { wide: '1.0.0', leaf: '1.2.0' }, locked: null });
    expect(at('leaf')).toBe('1.1.0');
  });

  test('a version that the registry does not have is a note', async () => {
    const { at, result } = await pinned({ ...WIDE, installed: { leaf: ['1.0.9'] } });
    expect([result.exitCode, at('leaf')]).toEqual([0, '1.0.0']);
    expect(result.stdout).toBe('::twin-note::The reporter had leaf@1.0.9, which the registry does not have.');
  });

  test('a pin that cannot be applied fails', async () => {
    const tamper = ({ bodies }) => Object.assign(bodies, { '/leaf@1.1.0.tgz': bodies['/leaf@1.0.0.tgz'] });
    const { result } = await pinned({ ...DRIFTED, tamper });
    expect(result.exitCode).toBe(1);
    expect(result.stderr).toContain('leaf@1.1.0 does not match its checksum');
  });
});

describe('with a fix', () => {
  const changed = (fields) => ({ manifest: { ...WIDE.manifest, ...fields } });

  test.for([
    ['an override that excludes it', { overrides: { leaf: '1.0.0' } }, '1.0.0'],
    ['an override under its dependent', { overrides: { wide: { leaf: '<1.1.0' } } }, '1.0.0'],
    [
      'an override by reference',
      { devDependencies: { leaf: '1.0.0' }, overrides: { leaf: '$leaf' } },
      '1.0.0',
    ],
    ['a direct dependency that excludes it', { devDependencies: { leaf: '1.0.0' } }, '1.0.0'],
    ['an override that admits it', { overrides: { leaf: '^1.0.0' } }, '1.1.0'],
    ['an override under another package', { overrides: { narrow: { leaf: '1.0.0' } } }, '1.1.0'],
    ['an override for another range', { overrides: { 'leaf@2': '1.0.0' } }, '1.1.0'],
    [
      "another manager's override",
      { resolutions: { leaf: '1.0.0' }, pnpm: { overrides: { leaf: '1.0.0' } } },
      '1.1.0',
    ],
  ])('a drifted package after %s', async ([, fields, version]) => {
    expect((await pinned({ ...DRIFTED, fix: changed(fields) })).versions.leaf).toEqual([version]);
  });

  test('an npm too old for overrides releases nothing', async () => {
    const fix = changed({ overrides: { leaf: '1.0.0' } });
    expect((await pinned({ ...DRIFTED, fix, tools: { npm: '8.1.0' } })).at('leaf')).toBe('1.1.0');
  });

  test('a range that still admits the locked version keeps it, whatever the manager takes', async () => {
    const { at } = await pinned({
      ...WIDE,
      locked: WIDE.tree,
      tree: { wide: '1.0.0', leaf: '1.2.0' },
      installed: { leaf: ['1.0.0'] },
      fix: changed({ overrides: { leaf: '^1.0.0' } }),
    });
    expect(at('leaf')).toBe('1.0.0');
  });

  test.for([
    ['releases the version that was locked', '1.0.0', '1.2.0'],
    ['does not release a drifted one', '1.1.0', '1.1.0'],
  ])('a lockfile alone %s', async ([, captured, version]) => {
    const tree = { wide: '1.0.0', leaf: '1.2.0' };
    const project = { ...WIDE, locked: WIDE.tree, tree, installed: { leaf: [captured] } };
    expect((await pinned({ ...project, fix: { locked: tree } })).at('leaf')).toBe(version);
  });

  test('a new version gets what it needs, past the date too', async () => {
    const tree = { wide: '1.1.0', leaf: '1.2.0' };
    const { versions } = await pinned({
      ...DRIFTED,
      locked: null,
      tree,
      fix: { manifest: needs({ wide: '^1.1.0' }) },
    });
    expect(versions).toEqual({ wide: ['1.1.0'], leaf: ['1.2.0'] });
  });

  test('a new version that admits the drifted package does not release it', async () => {
    const { at } = await pinned({
      ...DRIFTED,
      manifest: needs({ wide: '^1.0.0' }),
      installed: { wide: ['1.1.0'], leaf: ['1.2.0'] },
      fix: { manifest: needs({ wide: '1.0.0' }) },
    });
    expect([at('wide'), at('leaf')]).toEqual(['1.0.0', '1.2.0']);
  });

  test('a range that the fix leaves alone does not release an outdated install', async () => {
    const manifest = needs({ leaf: '^2.0.0' });
    const fix = { manifest: { ...manifest, overrides: { wide: '1.0.0' } } };
    expect(
      (await pinned({ manifest, tree: { leaf: '2.0.0' }, installed: { leaf: ['1.0.0'] }, fix })).at('leaf'),
    ).toBe('1.0.0');
  });

  test('a removed dependency stays removed', async () => {
    const { versions } = await pinned({
      ...DRIFTED,
      locked: WIDE.tree,
      tree: {},
      fix: { manifest: needs({}) },
    });
    expect(versions).toEqual({});
  });

  test('a fixed library replaces every copy, with its dependencies', async () => {
    const library = { name: 'leaf', version: '9.0.0', ...needs({ 'tool-linux': '1.1.0' }) };
    const folder = writeFiles(scratch(), {
      'leaf.tgz': tarballOf({ 'package.json': JSON.stringify(library) }),
    });
    const { versions } = await pinned({
      manifest: needs({ wide: '1.0.0', leaf: '2.0.0' }),
      tree: { wide: '1.0.0', leaf: '2.0.0', 'wide/node_modules/leaf': '1.0.0' },
      installed: { leaf: ['1.0.0', '2.0.0'] },
      replacement: { name: 'leaf', folder },
    });
    expect(versions).toEqual({ wide: ['1.0.0'], leaf: ['9.0.0'], 'tool-linux': ['1.1.0'] });
  });

  test('a fixed library that the project does not use fails', async () => {
    const { result } = await pinned({ ...WIDE, replacement: { name: 'tool', folder: scratch() } });
    expect(result.stderr).toContain('the project installs no package named tool');
  });
});
