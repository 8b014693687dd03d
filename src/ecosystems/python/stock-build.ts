import { textOf } from '../../support/shapes.js';
import type { Package } from './manifests/package.js';
import { tableAt } from './manifests/toml.js';
import { parseRequirements } from './requirement.js';

const STOCK_TOOLS = new Set([
  ...['setuptools', 'setuptools-scm', 'wheel', 'flit-core', 'poetry-core', 'uv-build'],
  ...['hatchling', 'hatch-vcs', 'hatch-fancy-pypi-readme', 'editables'],
]);

/** Whether a well-known backend builds the package from settings alone, with no script, hook or plugin. */
export function hasStockBuild({ pyproject, hasSetupFile, buildRequirements }: Package): boolean {
  const tool = tableAt(pyproject, 'tool');
  const hatch = tableAt(tool, 'hatch');
  const targets = Object.values(tableAt(hatch, 'build', 'targets'));
  const ownCode = [
    hasSetupFile,
    tableAt(pyproject, 'build-system')['backend-path'],
    tableAt(tool, 'setuptools').cmdclass,
    tableAt(tool, 'poetry').build,
    textOf(tableAt(hatch, 'version').source) === 'code',
    ...[hatch.build, hatch.metadata, ...targets].map((table) => tableAt(table, 'hooks').custom),
  ];
  return (
    !ownCode.some(Boolean) && parseRequirements(buildRequirements).every(({ name }) => STOCK_TOOLS.has(name))
  );
}
