import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCondaFile } from '../../../src/ecosystems/python/manifests/conda.js';
import { readLock, withLockedCommits } from '../../../src/ecosystems/python/manifests/lockfile.js';
import { poetryRequirements, poetrySpecifier } from '../../../src/ecosystems/python/manifests/poetry.js';
import { readRequirementsFile } from '../../../src/ecosystems/python/manifests/requirements-file.js';
import { parseIndexPage, releasesAmong } from '../../../src/ecosystems/python/registry/index-pages.js';
import {
  formatRequirement,
  parseRequirement,
  withOneAlternative,
} from '../../../src/ecosystems/python/requirement.js';
import { treeOf } from './tree.js';

describe('requirements', () => {
  test.each([
    ['Foo_Bar [b, A] (>=1.0, <2) ; python_version < "3.9"', 'foo-bar[a,b]<2,>=1.0 ; python_version < "3.9"'],
    [
      'foo@https://example.com/a;b.zip ; os_name == "nt"',
      'foo @ https://example.com/a;b.zip ; os_name == "nt"',
    ],
    ['foo~=1.4.2', 'foo~=1.4.2'],
  ])('%s', (text, expected) => expect(formatRequirement(parseRequirement(text))).toBe(expected));

  test('whatever parses is one line, no option, and parses again to the same', () => {
    const piece = fc.constantFrom(
      'a',
      '-',
      '--pre',
      '[',
      ']',
      'x,',
      '>=1',
      '==2.*',
      ',',
      ' ',
      '\n',
      ';',
      '@',
      'u:v',
    );
    const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const parsed = parseRequirement(`a${pieces.join('')}`);
      if (!parsed) return;
      const text = formatRequirement(parsed);
      expect(text).not.toMatch(/\n|^-/);
      expect(formatRequirement(parseRequirement(text))).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  const main = [
    '# pinned \\',
    '--extra-index-url https://example.com/simple',
    '-r base/common.txt',
    'idna==3.4 \\',
    '    --hash=sha256:aa \\',
    '    --hash=sha256:bb  # via requests',
    'colorama; sys_platform == "win32"',
    '-e .[test]',
    'vendor/six-1.16.0-py3-none-any.whl',
    '-e git+https://example.com/o/r.git@v1#egg=Thing',
    '../outside',
  ];
  test.each(['\n', '\r\n'])('a requirements file whose lines end in %j', async (end) => {
    const files = treeOf({
      'requirements.txt': main.join(end),
      'base/common.txt': ['-climits.txt', '--requirement=../requirements.txt', 'attrs'].join(end),
      'base/limits.txt': `attrs<24${end}`,
    });
    const read = await readRequirementsFile(files, 'requirements.txt', '.');
    expect(read.requirements).toMatchObject([
      { name: 'attrs' },
      { name: 'idna', specifier: '==3.4', hashes: ['sha256:aa', 'sha256:bb'] },
      { name: 'colorama', marker: 'sys_platform == "win32"' },
      { path: '.', extras: ['test'] },
      { name: 'six', path: 'vendor/six-1.16.0-py3-none-any.whl' },
      { name: 'thing', url: 'git+https://example.com/o/r.git@v1' },
    ]);
    expect(read.constraints.map(formatRequirement)).toEqual(['attrs<24']);
    expect(read.indexes).toEqual(['https://example.com/simple']);
  });

  test('a conda file', async () => {
    const text =
      'dependencies:\n- python=3.11\n- conda-forge::numpy=1.26=py311_0\n- scipy>=1.9\n- pip:\n  - idna<4\n';
    const read = await readCondaFile(treeOf({ 'environment.yml': text }), 'environment.yml');
    expect(read.map(formatRequirement)).toEqual(['numpy==1.26.*', 'scipy>=1.9', 'idna<4']);
  });
});

describe('Poetry', () => {
  test.each([
    ['^1.2.3', '<2,>=1.2.3'],
    ['^0.2.3', '<0.3,>=0.2.3'],
    ['^0.0', '<0.1,>=0.0'],
    ['~1.2.3', '<1.3,>=1.2.3'],
    ['~1', '<2,>=1'],
    ['>= 1.2, < 1.5', '<1.5,>=1.2'],
    ['1.2.*', '==1.2.*'],
    ['*', ''],
  ])('%s', (range, specifier) => expect(poetrySpecifier(range)).toBe(specifier));

  test.each([
    ['1.5', '<2,>=1'],
    ['2.5', '<4,>=3'],
  ])('of alternatives, a resolver that holds %s is given %s', (version, specifier) => {
    const [requirement] = poetryRequirements({ idna: '^1 || ^3' }, '.');
    expect(withOneAlternative(requirement, [version]).specifier).toBe(specifier);
  });

  test('a dependency with several entries', () => {
    const numpy = [
      { version: '<2', python: '~3.8' },
      { version: '^2', platform: 'linux' },
    ];
    expect(poetryRequirements({ python: '^3.8', numpy }, '.').map(formatRequirement)).toEqual([
      'numpy<2 ; python_version >= "3.8" and python_version < "3.9"',
      'numpy<3,>=2 ; sys_platform == "linux"',
    ]);
  });
});

describe('lockfiles', () => {
  const entry = (name, version, rest) => `[[package]]\nname = "${name}"\nversion = "${version}"\n${rest}\n`;
  const files = treeOf({
    'uv.lock': [
      entry('app', '1', 'source = { editable = "." }'),
      entry('numpy', '1.24.4', `resolution-markers = ["python_full_version < '3.9'"]`),
      entry(
        'numpy',
        '2.0.0',
        `resolution-markers = ["python_full_version >= '3.9'"]\nwheels = [\n    { url = "u" },\n]`,
      ),
      entry('thing', '3', 'source = { git = "https://example.com/o/r?branch=main#abc123" }'),
    ].join('\n'),
  });

  test("keep each fork's marker, and leave the project out", async () => {
    expect(await readLock(files, 'uv.lock')).toEqual([
      { name: 'numpy', version: '1.24.4', marker: "python_full_version < '3.9'" },
      { name: 'numpy', version: '2.0.0', marker: "python_full_version >= '3.9'" },
      { name: 'thing', version: '3' },
    ]);
  });

  test.each([
    ['main', 'abc123'],
    ['next', 'next'],
  ])('the branch %s is installed at %s', async (branch, revision) => {
    const asked = parseRequirement(`thing @ git+https://example.com/o/r@${branch}`);
    const [{ url }] = await withLockedCommits([asked], files, 'uv.lock');
    expect(url).toBe(`git+https://example.com/o/r@${revision}`);
  });
});

test("an index page's releases", () => {
  const links = [
    'a-b-1.10.tar.gz"',
    'a_b-1.9-py3-none-any.whl#sha256=ff"',
    'a-b-2rc1.zip"',
    'a-b-3.zip" data-yanked=""',
  ];
  const files = parseIndexPage(
    links.map((link) => `<a href="../../f/${link}>x</a>`).join(''),
    'https://example.com/simple/a-b/',
  );
  expect(releasesAmong(files)).toEqual(['1.9', '1.10']);
  expect(files[1]).toMatchObject({ sha256: 'ff', url: expect.stringContaining('https://example.com/f/') });
});
