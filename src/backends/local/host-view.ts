import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { cachePath, statePath } from '../../support/home.js';
import { listFolder } from '../../support/json-file.js';

const settingsAndSources = [
  '/usr/etc',
  '/usr/src',
  '/usr/home',
  '/usr/lib/node_modules',
  '/usr/lib64/node_modules',
];
const localSettings = [
  'etc',
  'src',
  'var',
  'cargo',
  'bundle',
  'nvm',
  'lib/node_modules',
  'lib/ruby/gems',
  'share/.config',
];
const standardFolders = /^\/usr(\/local)?(\/(s?bin|lib[^/]*|include|share|games|man))?$/;
const systemTrees = /^\/usr\/(s?bin|lib[^/]*|include)\//;

/** bubblewrap's arguments for the host's programs and libraries. */
export function programMounts(): string[] {
  const roots = ['/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'].filter((path) => existsSync(path));
  return [
    ...['--ro-bind', '/usr', '/usr'],
    ...roots.flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    ),
  ];
}

/** The folders under `/usr` that hold the user's own things, which a machine must not see. */
export function privateFolders(): string[] {
  const local = listFolder('/usr/local').map((name) => join('/usr/local', name));
  const pythons = ['/usr/local/lib', '/usr/local/lib64'].flatMap((lib) =>
    listFolder(lib)
      .filter((name) => name.startsWith('python'))
      .map((name) => join(lib, name)),
  );
  const folders = [
    ...settingsAndSources,
    ...localSettings.map((name) => join('/usr/local', name)),
    // Beside the standard folders, only an installed program is part of the system.
    ...local.filter((path) => !existsSync(join(path, 'bin')) && !isLink(path)),
    ...pythons.flatMap((lib) => [join(lib, 'site-packages'), join(lib, 'dist-packages')]),
    ...[homedir(), cachePath(), statePath(), currentProject()],
  ]
    .flatMap(realFolder)
    .filter((path) => path.startsWith('/usr/') && !standardFolders.test(path) && hasContent(path));
  return [...new Set(folders)].filter((path) => !folders.some((outer) => path.startsWith(`${outer}/`)));
}

/** Loose files, such as a `pip.conf`, which no package puts there. */
export function privateFiles(): string[] {
  return ['/usr', '/usr/local']
    .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
}

function currentProject(): string {
  const start = process.env.CLAUDE_PROJECT_DIR ?? currentFolder();
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return systemTrees.test(start) ? '/' : start;
}

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return '/';
  }
}

function realFolder(path: string): string[] {
  try {
    return statSync(path).isDirectory() ? [realpathSync.native(path)] : [];
  } catch {
    return [];
  }
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** Each covered folder is a mount, and each mount slows a machine's start. */
function hasContent(path: string): boolean {
  try {
    return listFolder(path).length > 0;
  } catch {
    return true;
  }
}
