import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stagePython, verifyWith } from '../../support/python.js';

const library = (folder, backend = 'flit_core') => ({
  [`${folder}pyproject.toml`]: `[project]
name = "shelf"
version = "1.0"
description = "Shelves"
dependencies = ["idna"]

[build-system]
requires = ["${backend}"]
build-backend = "${backend}.${backend === 'flit_core' ? 'buildapi' : 'build_meta'}"
`,
  [`${folder}src/shelf/__init__.py`]: 'SIZE = 1\n',
});
const check = 'import idna, shelf\nassert shelf.SIZE == 2, "too small"\n';
const workspace = `[project]
name = "store"
version = "1"
dependencies = ["shelf"]

[tool.uv.workspace]
members = ["packages/*"]

[tool.uv.sources]
shelf = { workspace = true }
`;

test.each([
  {
    name: 'a copy installed from the tree',
    files: { ...library('', 'setuptools'), 'check.py': check },
    setup: ['uv pip install -q .'],
    command: ['.venv/bin/python', 'check.py'],
  },
  {
    name: 'a project in a subfolder, run through a shell',
    folder: 'backend/',
    files: { ...library('backend/'), 'backend/check.py': check },
    setup: ['uv pip install -q -e backend'],
    command: ['sh', '-c', '. .venv/bin/activate && python backend/check.py'],
  },
  {
    name: 'a Makefile',
    files: {
      ...library(''),
      'check.py': check,
      Makefile: 'BIN = .venv/bin\ntest:\n\t@$(BIN)/python check.py\n',
    },
    setup: ['uv pip install -q -e .'],
    command: ['make', 'test'],
  },
  {
    name: 'a uv workspace, with a package laid over it',
    folder: 'packages/shelf/',
    files: {
      ...library('packages/shelf/'),
      'pyproject.toml': workspace,
      'packages/shelf/check.py': `import mdurl\n${check}`,
    },
    setup: ['uv sync -q', 'uv run --with mdurl true'],
    command: ['uv', 'run', '--offline', '--with', 'mdurl', 'check.py'],
    cwd: 'packages/shelf',
  },
  {
    name: 'tox',
    files: { ...library(''), 'check.py': check, 'tox.ini': '[testenv]\ncommands = python check.py\n' },
    setup: ['uv pip install -q tox==4.23.2', '.venv/bin/tox -q -e py --notest'],
    command: ['.venv/bin/tox', '-q', '-e', 'py', '--skip-pkg-install'],
  },
])("the fix's source is what runs in $name", async ({ folder = '', ...project }) => {
  const staged = await stagePython(project);
  expect(JSON.parse(readFileSync(staged.capsule, 'utf8')).resolved.python).toHaveProperty('idna');
  const report = await verifyWith(staged, { [`${folder}src/shelf/__init__.py`]: 'SIZE = 2\n' });
  expect(report.outcome, JSON.stringify(report, null, 1)).toBe('fixed');
});
