import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { reportOn, withCapsule } from '../../support/cases.js';
import { packagesIn, pythonToolchains, stagePython, verifyWith } from '../../support/python.js';
import { scratch, writeFiles } from '../../support/twin.js';

const install = (versions) =>
  `uv pip install -q --no-deps ${Object.entries(versions)
    .map((entry) => entry.join('=='))
    .join(' ')}`;

describe('pip', () => {
  // The reporter's six is too old both for the manifest and for python-dateutil, and toml is missing.
  const captured = {
    idna: '3.4',
    packaging: '23.0',
    'python-dateutil': '2.8.2',
    six: '1.4.1',
    iniconfig: '2.0.0',
  };
  const requirements = 'idna\npackaging\npython-dateutil\nsix>=1.10\ntoml\n';
  let staged: Awaited<ReturnType<typeof stagePython>>;
  beforeAll(async () => {
    const files = { 'requirements.txt': requirements, 'requirements-docs.txt': 'idna\nsphinx\n' };
    staged = await stagePython({ files, setup: [install(captured)] });
  });
  const adding = async (lines, files = {}) =>
    packagesIn(await verifyWith(staged, { 'requirements.txt': requirements + lines, ...files }));

  test('the replay holds what the reporter had, stale or not', async () => {
    expect(packagesIn(await reportOn(staged, 'replay'))).toEqual(captured);
  });

  test.each([
    ['a range that still admits the version', 'idna>=3,<99\n', {}],
    ['a marker that does not hold', 'idna<3; sys_platform == "win32"\n', {}],
    ['a file that the reporter did not install', '', { 'requirements-docs.txt': 'idna<3\nsphinx\n' }],
    ["uv's settings", '', { 'pyproject.toml': '[tool.uv]\noverride-dependencies = ["idna<3"]\n' }],
    ['a constraint on an absent package', '-c c.txt\n', { 'c.txt': 'attrs<22\n' }],
  ])('nothing is released by %s', async (_name, lines, files) => {
    expect(await adding(lines, files)).toEqual(captured);
  });

  test('an excluded version moves, with what the new one needs, and nothing else', async () => {
    expect(await adding('packaging<22\n')).toEqual({
      ...captured,
      packaging: '21.3',
      pyparsing: expect.any(String),
    });
  });

  test('a constraint moves a package that no manifest names', async () => {
    expect(await adding('-c c.txt\n', { 'c.txt': 'iniconfig<2\n' })).toEqual({
      ...captured,
      iniconfig: '1.1.1',
    });
  });

  test('a new dependency installs, and a dropped one goes', async () => {
    const files = { 'requirements.txt': requirements.replace('idna', 'mdurl==0.1.2') };
    const { idna, ...rest } = captured;
    expect(packagesIn(await verifyWith(staged, files))).toEqual({ ...rest, mdurl: '0.1.2' });
  });

  test.each([
    ['is malformed', { 'requirements.txt': requirements.replace('idna', 'idna=>3') }],
    ['cannot be met', { 'requirements.txt': `${requirements}idna>999\n` }],
    [
      'has a wrong hash',
      { 'requirements.txt': requirements.replace('idna', `idna==3.3 --hash=sha256:${'0'.repeat(64)}`) },
    ],
    ['is in a file that twin does not read', { Pipfile: '[packages]\nidna = "<3"\n' }],
  ])('a fix that %s is inconclusive', async (_name, files) => {
    expect(await verifyWith(staged, files)).toMatchObject({ outcome: 'inconclusive', attempts: [] });
  });

  test('a needed version that is not to be had stops the replay', async () => {
    const edited = withCapsule(staged, ({ resolved }) => Object.assign(resolved.python, { idna: '3.4.99' }));
    const report = await reportOn(edited, 'replay');
    expect(report.verdict).toBe('inconclusive');
    expect(report.steps.at(-1).outputTail).toContain('idna 3.4.99');
  });

  test("another system's packages, and unneeded ones that are not to be had, are left out", async () => {
    const edited = withCapsule(staged, ({ os, resolved }) => {
      os.platform = 'win32';
      Object.assign(resolved.python, { pywin32: '306', mdurl: '0.0.99', 'python-debian': '0.1.43ubuntu1' });
    });
    const report = await reportOn(edited, 'replay');
    expect(packagesIn(report)).toEqual(captured);
    expect(report.notes.join()).toContain('mdurl 0.0.99, python-debian 0.1.43ubuntu1');
  });

  test('one changed pin works alone', async () => {
    const edited = withCapsule(staged, ({ resolved }) =>
      Object.assign(resolved.python, { packaging: '21.3' }),
    );
    expect(packagesIn(await reportOn(edited, 'replay'))).toEqual({
      ...captured,
      packaging: '21.3',
      pyparsing: expect.any(String),
    });
  });

  test('a capsule without packages installs as of its date', async () => {
    const edited = withCapsule(staged, (capsule) =>
      Object.assign(capsule, { resolved: {}, createdAt: '2022-01-15T00:00:00Z' }),
    );
    expect(packagesIn(await reportOn(edited, 'replay'))).toMatchObject({
      idna: '3.3',
      packaging: '21.3',
      toml: '0.10.2',
    });
  });
});

describe('uv', () => {
  const pyproject =
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.12"\ndependencies = ["idna", "packaging"]\n';
  let staged: Awaited<ReturnType<typeof stagePython>>;
  beforeAll(async () => {
    staged = await stagePython({
      files: { 'pyproject.toml': pyproject, 'requirements.txt': 'idna\n' },
      setup: ['uv sync -q -P idna==3.4 -P packaging==23.0', install({ packaging: '24.0' })],
      command: ['uv', 'run', '--no-sync', 'show.py'],
    });
  });

  test('a new lock moves the package that was at its locked version, not the one that had drifted', async () => {
    const lock = readFileSync(join(staged.repo, 'uv.lock'), 'utf8');
    const folder = writeFiles(scratch(), { 'pyproject.toml': pyproject, 'uv.lock': lock });
    const env = await pythonToolchains({ python: '3.12.15', uv: '0.9.9' });
    await execa('uv', ['lock', '-P', 'idna==3.6', '-P', 'packaging==23.2'], { cwd: folder, env });
    const report = await verifyWith(staged, { 'uv.lock': readFileSync(join(folder, 'uv.lock'), 'utf8') });
    expect(packagesIn(report)).toEqual({ idna: '3.6', packaging: '24.0' });
  });

  test('an override beats a requirement, and requirements.txt is ignored', async () => {
    const overrides = '[tool.uv]\noverride-dependencies = ["idna>=3", "packaging==23.1"]\n';
    const files = {
      'pyproject.toml': pyproject.replace('"idna"', '"idna<3"') + overrides,
      'requirements.txt': 'idna<3\n',
    };
    expect(packagesIn(await verifyWith(staged, files))).toEqual({ idna: '3.4', packaging: '23.1' });
  });

  test("--no-pin keeps the lockfile's versions", async () => {
    expect(packagesIn(await reportOn(staged, 'replay', '--no-pin'))).toEqual({
      idna: '3.4',
      packaging: '23.0',
    });
  });

  test('a plain uv run neither syncs nor needs the network', async () => {
    const edited = withCapsule(staged, ({ command }) =>
      Object.assign(command, { argv: ['uv', 'run', '--locked', 'show.py'] }),
    );
    expect(packagesIn(await reportOn(edited, 'replay'))).toEqual({ idna: '3.4', packaging: '24.0' });
  });
});

test("setup.py's requirements are what its build reports", async () => {
  const script = (version) => `import sys
from setuptools import setup
needs = ["idna"]
if sys.version_info >= ${version}:
    needs.append("idna<3")
setup(name="app", version="1", py_modules=["show"], install_requires=needs)
`;
  const staged = await stagePython({
    files: { 'setup.py': script('(4,)') },
    setup: [install({ idna: '3.4' }), 'uv pip install -q -e .'],
  });
  expect(packagesIn(await verifyWith(staged, { 'setup.py': script('(5,)') }))).toEqual({
    app: '1',
    idna: '3.4',
  });
  expect(packagesIn(await verifyWith(staged, { 'setup.py': script('(3,)') }))).toEqual({
    app: '1',
    idna: '2.10',
  });
});

test('a yanked version and a pre-release stay pinned beside a released package, on Python 3.8', async () => {
  const captured = { attrs: '21.1.0', idna: '3.4', pyparsing: '3.0.0b2' };
  const files = { 'requirements.txt': 'attrs\nidna\npyparsing\n' };
  const staged = await stagePython({ files, setup: [install(captured)], python: '3.8.18' });
  const report = await verifyWith(staged, { 'requirements.txt': 'attrs>=20\nidna<3\npyparsing>=2\n' });
  expect(packagesIn(report)).toEqual({ ...captured, idna: '2.10' });
});
