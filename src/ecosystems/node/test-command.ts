import { posix } from 'node:path';
import { stringAt } from '../../support/shapes.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';
import { installFolder, isPackageFolder, likelyManager, readManifest } from './locate.js';
import { projectSpecs } from './manifest.js';

const RUNNERS = [['vitest', 'run'], ['jest'], ['mocha'], ['ava']];
const TEST_FILE = /(?:[._-]test|(?:^|\/)test(?:-[^/]*)?|(?:^|\/)test\/.*)\.[cm]?[jt]s$/;
const MAX_READ = 20;

export async function commandIn(folder: string, files: ProjectFiles): Promise<string[] | undefined> {
  const isPackage = isPackageFolder(files, folder);
  if (!isPackage && folder !== '.') return undefined;
  const manifest = await readManifest(files, folder);
  const root =
    (await installFolder(
      files,
      ancestorsOf(folder).filter((each) => isPackageFolder(files, each)),
    )) ?? folder;
  const manager = likelyManager(files, root, await readManifest(files, root), []);
  const script = stringAt(manifest, 'scripts', 'test');
  if (script && !script.includes('no test specified'))
    return manager === 'bun' ? ['bun', 'run', 'test'] : [manager, 'test'];
  const runner = RUNNERS.find(([name = '']) => Object.hasOwn(projectSpecs(manifest), name));
  if (runner)
    return [
      ...(manager === 'npm' ? ['npx'] : manager === 'pnpm' ? ['pnpm', 'exec'] : [manager, 'run']),
      ...runner,
    ];
  const tests = files.paths.filter(
    (path) => TEST_FILE.test(path) && !posix.relative(folder, path).startsWith('..'),
  );
  const text = (await Promise.all(tests.slice(0, MAX_READ).map((path) => files.read(path)))).join('\n');
  return text.includes('bun:test')
    ? ['bun', 'test']
    : text.includes('node:test')
      ? ['node', '--test']
      : undefined;
}
