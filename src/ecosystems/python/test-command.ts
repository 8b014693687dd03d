import { posix } from 'node:path';
import type { ProjectFiles } from '../ecosystem.js';
import { requirementsFilesIn } from './manifests/requirements-file.js';

const MANIFESTS = [
  'pyproject.toml',
  'setup.py',
  'setup.cfg',
  'tox.ini',
  'pytest.ini',
  'manage.py',
  'Pipfile',
];
const TEST_FILE = /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/;
const MAX_READ = 20;

export async function commandIn(folder: string, files: ProjectFiles): Promise<string[] | undefined> {
  const has = (name: string): boolean => files.has(posix.join(folder, name));
  const manifests = [
    ...MANIFESTS.filter(has).map((name) => posix.join(folder, name)),
    ...requirementsFilesIn(files.paths, folder),
  ];
  const tests = files.paths.filter(
    (path) => TEST_FILE.test(path) && !posix.relative(folder, path).startsWith('..'),
  );
  if (tests.length === 0 || (manifests.length === 0 && folder !== '.')) return undefined;
  const read = (paths: string[]): Promise<(string | null)[]> =>
    Promise.all(paths.slice(0, MAX_READ).map((path) => files.read(path)));
  const [settings, sources] = await Promise.all([read(manifests), read(tests)]);
  const namesPytest =
    has('conftest.py') || [...settings, ...sources].some((text) => text?.includes('pytest'));
  if (has('manage.py') && !namesPytest) return ['python', 'manage.py', 'test'];
  // unittest finds only classes, and only in packages. pytest runs those too.
  const isDiscovered = (path: string): boolean =>
    posix.basename(path).startsWith('test') &&
    (posix.dirname(path) === folder || files.has(posix.join(posix.dirname(path), '__init__.py')));
  const suitsUnittest =
    tests.every(isDiscovered) && !sources.some((text) => /^(?:async )?def test/m.test(text ?? ''));
  return ['python', '-m', !namesPytest && suitsUnittest ? 'unittest' : 'pytest'];
}
