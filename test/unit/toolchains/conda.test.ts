import { chmodSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { providerOf } from '../../../src/ecosystems/toolchains.js';
import { relocate, withPrefix } from '../../../src/support/conda/relocate.js';
import { supplyCondaPackages } from '../../../src/toolchains/conda/layer.js';
import { bestRelease } from '../../../src/toolchains/conda/releases.js';
import { serve } from '../../support/npm-registry.js';
import { scratch, writeFiles } from '../../support/twin.js';

const context = { system: { arch: 'x64', runsHostPrograms: true }, registries: {} };

const go = await providerOf('go');

afterEach(() => vi.unstubAllEnvs());

function withoutPrograms(path = '') {
  vi.stubEnv('TWIN_HOME', scratch());
  vi.stubEnv('PATH', path);
}

describe('choosing a release', () => {
  const releases = ['3.11.9', '3.12.1', '3.12.3', '3.12.10', '3.13.0rc1', '3.13.2', '17.0.7.4', '21.0.1'];

  test.for([
    ['3.12.1', '3.12.1'],
    ['3.12.2', '3.12.3'],
    ['3.12.40', '3.12.10'],
    ['3.13.0', '3.13.2'],
    ['3.13.0rc1', '3.13.0rc1'],
    ['3.12', '3.12.10'],
    ['>=3.11 <3.13', '3.12.10'],
    ['3.9.2', '3.11.9'],
    ['17.0.7', '17.0.7.4'],
    [null, '21.0.1'],
  ])('%s gives %s', ([wanted, expected]) => {
    expect(bestRelease(releases, wanted)).toBe(expected);
  });
});

describe('relocation', () => {
  test('rewrites scripts and links', async () => {
    const prefix = scratch();
    writeFiles(prefix, { 'bin/pip': `#!${prefix}/bin/python\n` });
    symlinkSync(`${prefix}/bin/pip`, join(prefix, 'bin/pip3'));
    await relocate(prefix, '/opt/twin/a');
    expect(readFileSync(join(prefix, 'bin/pip'), 'utf8')).toBe('#!/opt/twin/a/bin/python\n');
    expect(readlinkSync(join(prefix, 'bin/pip3'))).toBe('/opt/twin/a/bin/pip');
  });

  test('keeps every string of a binary file in its place', () => {
    const strings = fc.array(fc.array(fc.constantFrom('/long/prefix', ':', 'lib', 'x')), { minLength: 2 });
    const property = fc.property(strings, (parts) => {
      const before = parts.map((words) => words.join(''));
      const after = before.map((text) => text.replaceAll('/long/prefix', '/o').padEnd(text.length, '\0'));
      const moved = withPrefix(Buffer.from(before.join('\0')), '/long/prefix', '/o');
      expect(moved.toString()).toBe(after.join('\0'));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("the host's own copy", () => {
  function hostGo() {
    const goRoot = writeFiles(scratch(), {
      VERSION: 'go1.99.1\ntime 2030-01-01T00:00:00Z\n',
      'src/runtime/proc.go': 'package runtime\n',
      'bin/gopls': 'installed later',
    });
    symlinkSync(process.execPath, join(goRoot, 'elsewhere'));
    writeFiles(goRoot, { 'bin/go': '' });
    chmodSync(join(goRoot, 'bin/go'), 0o755);
    withoutPrograms(join(goRoot, 'bin'));
  }

  test('serves an exact version, without what its user added', async () => {
    hostGo();
    const { layers, path, cached } = await go.provide('go', '1.99.1', context);
    expect(readdirSync(layers[0].hostPath, { recursive: true }).sort()).toEqual([
      '.twin-sizes.json',
      'VERSION',
      'bin',
      'bin/go',
      'src',
      'src/runtime',
      'src/runtime/proc.go',
    ]);
    expect({ path, cached }).toEqual({ path: ['/opt/twin/go-1.99.1/bin'], cached: false });
    expect(await go.provide('go', '1.99.1', context)).toMatchObject({ layers, cached: true });
  });

  test('stands in for a version that cannot be had, with a note, where a machine can run it', async () => {
    hostGo();
    const registries = { go: (await serve(() => ({}))).url };
    expect(await go.provide('go', '1.99.2', { ...context, registries })).toMatchObject({
      version: '1.99.1',
      notes: [expect.stringMatching(/^go 1\.99\.2 is not to be had .*404.*1\.99\.1 from this computer/)],
    });
    const system = { arch: 'x64', runsHostPrograms: false };
    await expect(go.provide('go', '1.99.1', { system, registries })).rejects.toThrow('answered 404');
  });
});

test.for(['../../1.0', '1.0; id', '--prefix', '1.0\n', 'other::go', '1'.repeat(100)])(
  'refuses the version %j',
  async (version) => {
    withoutPrograms();
    await expect(go.provide('go', version, context)).rejects.toThrow('is no version of go');
  },
);

test.for(['--channel=other', 'other::go', 'https://example.com/go.conda', './go.tar.bz2'])(
  'refuses the package %j',
  async (spec) => {
    withoutPrograms();
    await expect(supplyCondaPackages({ name: 'a', specs: [spec] }, context)).rejects.toThrow(
      'names no conda-forge package',
    );
  },
);
