import { isRecord, textOf } from '../../support/shapes.js';
import { itemsOf, type Table, tableAt, textsOf } from './manifests/toml.js';
import type { Local } from './needs.js';
import { parseRequirements } from './requirement.js';

interface Backend {
  distribution: string;
  /** Whether its settings only choose files. Others can copy, compile or run them. */
  onlyChoosesFiles(tool: Table): boolean;
}

const HATCH_CHOICES = ['packages', 'include', 'exclude', 'only-include'];

const BACKENDS: Record<string, Backend> = {
  'setuptools.build_meta': {
    distribution: 'setuptools',
    onlyChoosesFiles: (tool) =>
      setsOnly(tool.setuptools, [
        'packages',
        'package-dir',
        'py-modules',
        'package-data',
        'include-package-data',
      ]),
  },
  'hatchling.build': {
    distribution: 'hatchling',
    onlyChoosesFiles: (tool) =>
      tableAt(tool, 'hatch', 'metadata').hooks === undefined &&
      setsOnly(tableAt(tool, 'hatch', 'build'), [...HATCH_CHOICES, 'targets']) &&
      setsOnly(tableAt(tool, 'hatch', 'build', 'targets', 'wheel'), HATCH_CHOICES),
  },
  'flit_core.buildapi': {
    distribution: 'flit-core',
    onlyChoosesFiles: (tool) => setsOnly(tool.flit, ['module', 'sdist']),
  },
  'poetry.core.masonry.api': {
    distribution: 'poetry-core',
    onlyChoosesFiles: (tool) =>
      tableAt(tool, 'poetry').build === undefined &&
      !Object.values(tableAt(tool, 'poetry', 'scripts')).some(isRecord),
  },
  uv_build: {
    distribution: 'uv-build',
    onlyChoosesFiles: (tool) =>
      setsOnly(tableAt(tool, 'uv', 'build-backend'), ['module-name', 'module-root']),
  },
};

/** Whether installing it only writes static metadata and a pointer to its folder, and so opens no module. */
export function installsPlainly({ editable, package: { pyproject, hasSetupFile } }: Local): boolean {
  const system = tableAt(pyproject, 'build-system');
  const name = textOf(system['build-backend']) ?? '';
  const backend = Object.hasOwn(BACKENDS, name) ? BACKENDS[name] : undefined;
  if (!backend || !editable || hasSetupFile || system['backend-path'] !== undefined) return false;
  const requires = parseRequirements(textsOf(system.requires));
  return (
    itemsOf(tableAt(pyproject, 'project').dynamic).length === 0 &&
    requires.every((one) => !one.url && [backend.distribution, 'wheel'].includes(one.name)) &&
    backend.onlyChoosesFiles(tableAt(pyproject, 'tool'))
  );
}

function setsOnly(table: unknown, keys: string[]): boolean {
  return Object.keys(tableAt(table)).every((key) => keys.includes(key));
}
