import { describe, expect, test } from 'vitest';
import { excludedBy, newDemands } from '../../../src/ecosystems/python/demands.js';
import { pythonEcosystem } from '../../../src/ecosystems/python/index.js';
import { formatRequirement } from '../../../src/ecosystems/python/requirement.js';
import { sampleCapsule } from '../../support/capsule.js';
import { publicRegistries } from '../../support/registries.js';
import { treeOf } from './tree.js';

function capsuleOf({
  argv = ['pytest'],
  cwd = '.',
  python = { idna: '3.4', pytest: '8.3.4' },
  ...rest
} = {}) {
  const sample = sampleCapsule();
  const command = { ...sample.command, argv, cwd };
  const resolved = python ? { python } : {};
  return { ...sample, command, runtimes: { python: '3.12.1' }, packageManagers: [], resolved, ...rest };
}

const planOf = (files, { fix = {}, ...capsule } = {}) =>
  pythonEcosystem.plan({
    capsule: capsuleOf(capsule),
    files: treeOf({ ...files, ...fix }),
    capturedFiles: treeOf(files),
    pin: true,
    arch: 'x64',
    registries: publicRegistries,
  });

function taskOf(plan, id) {
  const step = [...plan.dependencies, ...plan.project].find((candidate) => candidate.id === id);
  return step && JSON.parse(Object.values(step.files)[0]).task;
}

const project = '[project]\nname = "app"\nversion = "1"\ndependencies = ["idna"]\n';

test.each([
  [{ 'package.json': '{}', 'scripts/release.py': '' }],
  [{ 'package.json': '{}', 'requirements.txt': 'mkdocs' }],
  [{ 'package.json': '{}', 'pyproject.toml': '[tool.ruff]\n' }],
])('a Node project with %j has no plan', async (files) => {
  expect(await planOf(files, { argv: ['npm', 'test', '--', 'python'] })).toBeNull();
});

test('the install is the same for another date, command and source', async () => {
  const files = { 'requirements.txt': 'idna\n' };
  const plan = await planOf(files);
  const other = await planOf(files, {
    argv: ['python', '-m', 'pytest', '-x'],
    python: { pytest: '8.3.4', IDNA: '3.4' },
    createdAt: '2020-01-01T00:00:00Z',
    fix: { 'app.py': 'x = 1', 'requirements.txt': '# Names\r\nidna' },
  });
  expect(other.dependencies).toEqual(plan.dependencies);
  expect(plan).toMatchObject({ inputs: [], project: [] });
});

test('the project comes from the tree, not from the index', async () => {
  const plan = await planOf(
    { 'api/pyproject.toml': project },
    { cwd: 'api/tests', python: { app: '1', idna: '3.4' } },
  );
  expect(taskOf(plan, 'python-pin').pins).toEqual([['idna', '3.4']]);
  expect(plan.project[0].script).toContain('--editable /tmp/twin/repo/api');
});

test("the capsule's date is used only where nothing is locked", async () => {
  const lock = '[[package]]\nname = "idna"\nversion = "3.4"\n';
  const dateWith = async (files) =>
    taskOf(await planOf(files, { argv: ['python', 'a.py'], python: null }), 'python-resolve').unpinned.date;
  expect(await dateWith({ 'pyproject.toml': project })).toBe(capsuleOf().createdAt);
  expect(await dateWith({ 'pyproject.toml': project, 'uv.lock': lock })).toBeUndefined();
});

describe('what a fix excludes', () => {
  const installed = new Map([
    ['idna', '3.4'],
    ['pytest', '8.3.4'],
  ]);
  const excluded = async (files, fix) => {
    const task = taskOf(await planOf(files, { fix }), 'python-resolve');
    return task
      ? [
          ...new Set(
            excludedBy(newDemands(task.before, task.after, installed), task.after.overrides, installed),
          ),
        ]
      : [];
  };
  const extras = `${project}[project.optional-dependencies]\ntest = ["pytest"]\ndocs = ["sphinx", "idna"]\n`;
  const poetry = '[tool.poetry]\nname = "app"\n[tool.poetry.group.test.dependencies]\npytest = "*"\n';
  const locked = (version) => `[[package]]\nname = "idna"\nversion = "${version}"\n`;
  const limit = '[tool.uv]\nconstraint-dependencies = ["idna<3"]\n';

  test.each([
    ['an installed extra', {}, extras, extras.replace('"pytest"', '"pytest<8"'), ['pytest']],
    ['another extra, with pip', {}, extras, extras.replace('", "idna"', '", "idna<3"'), []],
    [
      'another extra, with uv',
      { 'uv.lock': '' },
      extras,
      extras.replace('", "idna"', '", "idna<3"'),
      ['idna'],
    ],
    ["uv's constraint, with uv", { 'uv.lock': '' }, project, project + limit, ['idna']],
    ["uv's constraint, with pip", {}, project, project + limit, []],
    [
      'the source of a requirements file',
      { 'requirements.txt': 'idna==3.4' },
      project,
      project.replace('idna', 'idna<3'),
      [],
    ],
    ['a Poetry group', {}, poetry, poetry.replace('*', '^7'), ['pytest']],
  ])('%s', async (_name, others, before, after, names) => {
    expect(await excluded({ ...others, 'pyproject.toml': before }, { 'pyproject.toml': after })).toEqual(
      names,
    );
  });

  test.each([
    ['3.4', ['idna']],
    ['3.3', []],
  ])('a lock that moves from %s', async (version, names) => {
    const files = { 'pyproject.toml': project, 'poetry.lock': locked(version) };
    expect(await excluded(files, { 'poetry.lock': locked('3.6') })).toEqual(names);
  });

  test('an extra that becomes a group still counts, and a new extra does not', async () => {
    const moved = extras
      .replace('test = ["pytest"]\n', '')
      .concat('[dependency-groups]\nqa = ["pytest<8"]\n');
    expect(await excluded({ 'pyproject.toml': extras }, { 'pyproject.toml': moved })).toEqual(['pytest']);
    const added = `${extras}old = ["pytest<8"]\n`;
    expect(await excluded({ 'pyproject.toml': extras }, { 'pyproject.toml': added })).toEqual([]);
  });

  test('of two requirements files, the one that fits the installed versions counts', async () => {
    const files = { 'requirements/oldest.txt': 'idna==2.0', 'requirements/latest.txt': 'idna>=3' };
    expect(await excluded(files, { 'requirements/oldest.txt': 'idna==2.1' })).toEqual([]);
    expect(await excluded(files, { 'requirements/latest.txt': 'idna>=3.5' })).toEqual(['idna']);
  });
});

describe('a conda environment', () => {
  const file = (...specs) => ({
    'environment.yml': `dependencies: [python=3.12, ${specs.map((spec) => `"${spec}"`)}]`,
  });
  const packageManagers = [{ name: 'conda', ecosystem: 'python', directory: '.' }];
  const planWith = (...specs) => planOf(file('idna', 'graphviz'), { packageManagers, fix: file(...specs) });

  test.each([
    [['idna>=3.5', 'graphviz'], false],
    [['idna', 'graphviz', 'six'], false],
    [['idna', 'graphviz>=9'], true],
    [['idna=3.3|3.5', 'graphviz'], true],
  ])('a fix to %j is refused: %s', async (specs, isRefused) => {
    expect((await planWith(...specs)).dependencies[0].id === 'python-refusal').toBe(isRefused);
  });

  test('the notes name what the index may not stand in for', async () => {
    const { notes } = await planWith('idna', 'graphviz', 'six');
    expect(notes.map((note) => note.split(': ').at(-1))).toEqual(['graphviz.', 'six.']);
  });
});

test.each([
  ['hatch', '[tool.hatch.envs.default]\ndependencies = ["pytest<8"]\n'],
  ['pdm', '[tool.pdm.dev-dependencies]\ntest = ["pytest<8"]\n'],
])("a fix to %s's own list of packages is refused", async (tool, table) => {
  const fix = { 'pyproject.toml': project + table };
  const plan = await planOf({ 'pyproject.toml': project }, { argv: [tool, 'run', 'pytest'], fix });
  expect(plan.dependencies[0].id).toBe('python-refusal');
});

test('what only Linux needs is added for a capsule from Windows', async () => {
  const os = { ...capsuleOf().os, platform: 'win32' };
  const files = { 'requirements.txt': 'uvloop; sys_platform != "win32"\npywin32' };
  const task = taskOf(await planOf(files, { os, python: { pywin32: '306' } }), 'python-pin');
  expect(task.pins).toEqual([]);
  expect(task.conditional.map(formatRequirement)).toEqual(['uvloop ; sys_platform != "win32"']);
});

test("the defaults are the declared Python and the lock's versions", async () => {
  const files = treeOf({
    'pyproject.toml': `${project}requires-python = ">=3.9, <3.13"\n`,
    'uv.lock': '[[package]]\nname = "idna"\nversion = "3.1"\n[[package]]\nname = "colorama"\nversion = "1"\n',
  });
  expect(await pythonEcosystem.defaults(capsuleOf(), files)).toEqual({
    runtimes: { python: '>=3.9 <3.13' },
    supported: '>=3.9 <3.13',
    tools: {},
    resolved: { python: { idna: '3.1', pytest: '8.3.4' } },
  });
});
