import { expect, test } from 'vitest';
import { stagePython, verifyWith } from '../../../support/python.js';

const pyproject = `[build-system]
requires = ["flit_core>=3.4,<4"]
build-backend = "flit_core.buildapi"

[project]
name = "app"
version = "1"
description = "An app"
`;

test("an edit to a module shares the baseline's editable install, and any other change does not", async () => {
  const staged = await stagePython({
    files: {
      'pyproject.toml': pyproject,
      'src/app/__init__.py': 'answer = 41\n',
      'check.py': 'import app\nif app.answer < 42:\n    raise ValueError("too small")\n',
    },
    setup: ['uv pip install -q -e .'],
    command: ['.venv/bin/python', 'check.py'],
  });
  const verify = async (files, ...options) => {
    const { outcome, steps } = await verifyWith(staged, files, '--attempts', '1', ...options);
    return [outcome, steps.filter((step) => step.id === 'python-project' && !step.cached).length];
  };
  const mended = { 'src/app/__init__.py': 'answer = 42\n' };
  expect(await verify({ 'src/app/__init__.py': 'answer = 40\n' })).toEqual(['still-failing', 1]);
  expect(await verify(mended)).toEqual(['fixed', 0]);
  expect(await verify({ ...mended, 'src/app/extra.py': 'extra = 1\n' })).toEqual(['fixed', 1]);
  expect(await verify({ ...mended, 'pyproject.toml': pyproject.replace('An', 'The') })).toEqual(['fixed', 1]);
  expect(await verify(mended, '--setup', 'true')).toEqual(['fixed', 2]);
});
