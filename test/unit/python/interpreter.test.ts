import { join } from 'node:path';
import { expect, test } from 'vitest';
import { interpreterOf } from '../../../src/ecosystems/python/probe/interpreter.js';
import { innerInvocation } from '../../../src/ecosystems/python/probe/wrappers.js';
import { scratch, writeFiles } from '../../support/twin.js';

/** `answers` are what programs that are not on this system printed, with `@` for the project's folder. */
async function interpreterFor(argv, files, { path = 'bin', platform = 'linux', answers = {} } = {}) {
  const root = scratch();
  const placed = (text) => text?.replaceAll('@/', `${root}/`);
  writeFiles(root, Object.fromEntries(Object.entries(files).map(([name, text]) => [name, placed(text)])));
  const run = async (words) => placed(answers[words.join(' ')]) ?? null;
  const host = { root, cwd: root, argv, env: { PATH: join(root, path) }, platform, run };
  const found = await interpreterOf(await innerInvocation(host), root, host);
  return found?.join(' ').replace(`${root}/`, '@/');
}

const venv = { '.venv/bin/python': '' };

test.each([
  [['python3.11', '-m', 'pytest'], {}, 'python3.11'],
  [['env', 'A=1', '.venv/bin/python', 'x.py'], {}, '.venv/bin/python'],
  [['py', '-3.11', '-m', 'pytest'], {}, 'py -3.11'],
  [['pytest'], { 'bin/pytest': '#!/opt/a/bin/python3.9 -E\n' }, '/opt/a/bin/python3.9'],
  [['pytest'], { 'bin/pytest': `#!/bin/sh\n'''exec' "/a b/bin/python" "$0" "$@"\n` }, '/a b/bin/python'],
  [['./manage.py'], { 'manage.py': '#!/usr/bin/env python3\r\n' }, 'python3'],
  [['uv', 'run', 'pytest'], venv, '@/.venv/bin/python'],
  [['tox', '-e', 'py39'], { '.tox/py39/bin/python': '' }, '@/.tox/py39/bin/python'],
  [['conda', 'run', '-n', 'lab', 'pytest'], {}, 'conda run -n lab python'],
  [['bash', '-c', 'source env/bin/activate && pytest'], {}, 'env/bin/python'],
  [['./ci'], { ci: '#!/bin/bash\n# needs python3\nuv run pytest\n', ...venv }, '@/.venv/bin/python'],
  [
    ['make', 'test'],
    { Makefile: 'PY ?= v/bin/python\nlint:\n\tpython3 l.py\ntest: unit\nunit:\n\t@$(PY) t.py\n' },
    'v/bin/python',
  ],
  [['make'], { Makefile: 'all:\n\tcc main.c\n' }, undefined],
])('%j', async (argv, files, expected) => {
  expect(await interpreterFor(argv, files)).toBe(expected);
});

test('a pyenv shim is followed', async () => {
  const files = { '.pyenv/shims/pytest': '#!/usr/bin/env bash\n', 'v/pytest': '#!/v/3.9/bin/python\n' };
  const options = { path: '.pyenv/shims', answers: { 'pyenv which pytest': '@/v/pytest\n' } };
  expect(await interpreterFor(['pytest'], files, options)).toBe('/v/3.9/bin/python');
});

test.each([
  ['a virtual environment', 'env/Scripts/python.exe'],
  ['an installation', 'env/python.exe'],
])('a Windows launcher in %s', async (_name, python) => {
  const files = { 'env/Scripts/pytest.exe': 'MZ', [python]: 'MZ' };
  expect(await interpreterFor(['pytest'], files, { path: 'env/Scripts', platform: 'win32' })).toBe(
    `@/${python}`,
  );
});
