import { expect, test } from 'vitest';
import { readPackage } from '../../../src/ecosystems/python/manifests/package.js';
import { hasStockBuild } from '../../../src/ecosystems/python/stock-build.js';
import { treeOf } from './tree.js';

const requiring = (names, more = '') => ({
  'pyproject.toml': `[build-system]\nrequires = ${JSON.stringify(names)}\n${more}\n`,
});

test.each([
  [requiring(['setuptools>=61', 'setuptools_scm']), true],
  [requiring(['hatchling', 'hatch-vcs'], '[tool.hatch.build.hooks.vcs]'), true],
  [{ ...requiring(['setuptools']), 'setup.py': '' }, false],
  [requiring(['maturin']), false],
  [requiring([], 'backend-path = ["."]'), false],
  [requiring(['setuptools'], '[tool.setuptools.cmdclass]\nbuild_py = "own.Build"'), false],
  [requiring(['hatchling'], '[tool.hatch.build.targets.wheel.hooks.custom]'), false],
  [requiring(['poetry-core'], '[tool.poetry.build]\nscript = "build.py"'), false],
])('%j runs stock tools alone: %s', async (files, expected) => {
  expect(hasStockBuild(await readPackage(treeOf(files), '.'))).toBe(expected);
});
