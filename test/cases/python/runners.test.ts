import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { hostToolchains, reportOn, stageCase, withCapsule } from '../../support/cases.js';
import { stagePython, verifyWith } from '../../support/python.js';
import { scratch, writeFiles } from '../../support/twin.js';

const expectOutcome = async (staged, fix, outcome) => {
  const report = await verifyWith(staged, fix);
  expect(report.outcome, JSON.stringify(report, null, 1)).toBe(outcome);
  return report;
};

describe('an activated conda environment', () => {
  const environment = (packaging = 'packaging', zlib = 'zlib') => ({
    'environment.yml': `name: shelf
dependencies:
  - python=3.12
  - pip
  - pytest
  - ${packaging}
  - ${zlib}
  - pip:
      - idna==3.4
`,
  });
  // packaging 22 stopped reading versions that do not follow the standard.
  const check =
    'import idna\nfrom packaging.version import parse\n\ndef test_tag():\n    assert parse("nightly") < parse("1")\n';
  let staged: Awaited<ReturnType<typeof stageCase>>;

  beforeAll(async () => {
    const [folder, prefix] = [scratch(), join(scratch(), 'shelf')];
    const spec = {
      setup: [`micromamba create -qy -p ${prefix} --override-channels -c conda-forge -f environment.yml`],
      drift: [],
      cwd: '.',
      command: ['pytest', '-q'],
      bad: { env: { CONDA_PREFIX: prefix, CONDA_DEFAULT_ENV: 'shelf' } },
      failureContains: 'InvalidVersion',
    };
    writeFiles(folder, { 'case.json': JSON.stringify(spec) });
    writeFiles(join(folder, 'repo'), {
      ...environment(),
      'test_tag.py': check,
      '.gitignore': '__pycache__\n',
    });
    const toolchains = async () => ({ PATH: `${prefix}/bin:${(await hostToolchains({})).PATH}` });
    staged = await stageCase(folder, { toolchains });
  });

  test("is captured with conda's packages and pip's, and replays", async () => {
    expect(JSON.parse(readFileSync(staged.capsule, 'utf8'))).toMatchObject({
      packageManagers: [{ name: 'conda' }],
      resolved: { python: { idna: '3.4', packaging: expect.any(String) } },
    });
    const report = await reportOn(staged, 'replay');
    expect(report.verdict, JSON.stringify(report, null, 1)).toBe('reproduced');
    expect(report.notes.join()).toContain('none by these names: zlib.');
  });

  test('a range that excludes the version is a fix', () =>
    expectOutcome(staged, environment('packaging=21.3'), 'fixed'));

  test('a range that admits it is none', () =>
    expectOutcome(staged, environment('packaging>=21'), 'still-failing'));

  test('a change to a C library gets no verdict', async () => {
    const { steps } = await expectOutcome(staged, environment('packaging', 'zlib<1.3'), 'inconclusive');
    expect(steps.at(-1).outputTail).toContain('the conda package zlib<1.3');
  });

  test('`conda run` leads to it', async () => {
    const argv = ['conda', 'run', '-n', 'shelf', '--cwd=.', '--no-capture-output', 'pytest', '-q'];
    const wrapped = withCapsule(staged, (capsule) => Object.assign(capsule.command, { argv }));
    await expectOutcome(wrapped, environment('packaging=21.3'), 'fixed');
  });
});

const project = '[project]\nname = "shelf"\nversion = "1"\ndependencies = ["idna"]\n';

test.for([
  {
    tool: 'pipenv',
    version: '2024.4.0',
    files: { Pipfile: '[packages]\nidna = "*"\n\n[scripts]\nsizes = "python check.py"\n' },
    install: 'uv pip install -q idna',
  },
  {
    tool: 'pdm',
    version: '2.22.1',
    files: { 'pyproject.toml': `${project}[tool.pdm.scripts]\nsizes = "python check.py"\n` },
    install: 'uv pip install -q idna',
  },
  {
    tool: 'hatch',
    version: '1.16.2',
    files: {
      'pyproject.toml': `${project}[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n[tool.hatch.envs.default]\nscripts.sizes = "python check.py"\n`,
    },
    install: 'uv pip install -q -p .tools "virtualenv<21" && .tools/bin/hatch env create',
  },
])("$tool runs the project's script in the pinned environment", async ({ tool, version, files, install }) => {
  const staged = await stagePython({
    files: {
      ...files,
      '.gitignore': '.venv\n.tools\n.pdm-python\n__pycache__\n',
      'shelf/__init__.py': 'SIZE = 1\n',
      'check.py': 'import idna, shelf\nassert shelf.SIZE == 2, "too small"\n',
    },
    setup: ['uv venv -q -p python .tools', `uv pip install -q -p .tools ${tool}==${version}`, install],
    command: [`.tools/bin/${tool}`, 'run', 'sizes'],
  });
  // The reporter has the tool on their PATH, outside the repository.
  const usual = withCapsule(staged, (capsule) =>
    Object.assign(capsule.command, { argv: [tool, 'run', 'sizes'] }),
  );
  const { steps } = await expectOutcome(usual, { 'shelf/__init__.py': 'SIZE = 2\n' }, 'fixed');
  expect(steps.map(({ title }) => title)).toContain(`install ${tool} ${version}`);
});
