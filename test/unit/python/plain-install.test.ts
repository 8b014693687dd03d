import { expect, test } from 'vitest';
import { readPackage } from '../../../src/ecosystems/python/manifests/package.js';
import { installsPlainly } from '../../../src/ecosystems/python/plain-install.js';
import { treeOf } from './tree.js';

const built = (requires, backend, rest = '') =>
  `[build-system]\nrequires = [${requires}]\nbuild-backend = "${backend}"\n[project]\nname = "app"\n${rest}`;
const setuptools = (rest) => built('"setuptools>=61", "wheel"', 'setuptools.build_meta', rest);
const hatch = (rest) => built('"hatchling"', 'hatchling.build', rest);
const poetry = (rest) => built('"poetry_core"', 'poetry.core.masonry.api', rest);

async function isPlain(pyproject, { editable = true, ...files } = {}) {
  const tree = treeOf({ 'pyproject.toml': pyproject, ...files });
  return installsPlainly({ package: await readPackage(tree, '.'), editable, extras: [] });
}

test.each([
  setuptools('[tool.setuptools.packages.find]\nwhere = ["src"]'),
  hatch('[tool.hatch.build.targets.wheel]\npackages = ["src/app"]'),
  poetry('[tool.poetry.scripts]\napp = "app:main"'),
  built('"flit_core<4"', 'flit_core.buildapi'),
  built('"uv_build"', 'uv_build'),
])('an editable install with static settings opens no module: %j', async (pyproject) => {
  expect(await isPlain(pyproject)).toBe(true);
});

test.each([
  ['a copy', setuptools(), { editable: false }],
  ['setup.py', setuptools(), { 'setup.py': '' }],
  ['setup.cfg', setuptools(), { 'setup.cfg': '[options]\nscripts = run.py\n' }],
  ['a version from the source', setuptools('dynamic = ["version"]')],
  ['a command of its own', setuptools('[tool.setuptools.cmdclass]\nbuild_py = "build.Py"')],
  ['a plugin', built('"setuptools", "Cython"', 'setuptools.build_meta')],
  ['a backend in the tree', setuptools().replace('[project]', 'backend-path = ["."]\n[project]')],
  ['a hook', hatch('[tool.hatch.build.hooks.custom]')],
  ['a forced copy', hatch('[tool.hatch.build.targets.wheel.force-include]\n"a.py" = "app/a.py"')],
  ['a build script', poetry('[tool.poetry]\nbuild = "build.py"')],
  ['a copied script', poetry('[tool.poetry.scripts]\napp = { reference = "run.py", type = "file" }')],
  ['another backend', built('"maturin"', 'maturin')],
  ['no declared backend', '[project]\nname = "app"\n'],
])('an install with %s may', async (_name, pyproject, others = {}) => {
  expect(await isPlain(pyproject, others)).toBe(false);
});
