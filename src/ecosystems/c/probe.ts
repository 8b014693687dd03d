import { realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isRepositoryPath } from '../../capsule/paths.js';
import type { Build } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { listFolder } from '../../support/json-file.js';
import { MAKEFILES } from '../builds/makefile.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { commandOf, filesOf, versionIn } from '../host.js';
import { programName } from '../paths.js';
import { compilerOption } from './build-system.js';
import { buildSystems, namedFolders, ownBuildOf, wordsOf } from './builds.js';

const FLAGS = ['CFLAGS', 'CXXFLAGS', 'CPPFLAGS', 'LDFLAGS'];
const BUILDS_ADDON = ['binding.gyp', 'configure.ac'];

export async function probe(host: HostProject): Promise<Partial<Probe> | null> {
  const configured = await configuredBuild(host);
  if (configured) return configured;
  const files = filesOf(host);
  // An ignored program is no part of the tree that a machine gets.
  const program = relative(host.root, resolve(host.cwd, host.argv[0] ?? ''))
    .split(sep)
    .join('/');
  const isBuilt =
    /[/\\]/.test(host.argv[0] ?? '') &&
    (await host.run(['git', 'ls-files', '--', program], { cwd: host.root })) === '';
  const tracked = Object.create(files, {
    has: { value: (path: string) => files.has(path) && !(isBuilt && path === program) },
  });
  const [build] = (await ownBuildOf(commandOf(host), tracked)) ?? [];
  if (!build && !BUILDS_ADDON.some(files.has)) return null;
  const named = wordsOf(commandOf(host))
    .find((word) => /^(?:CC=)?(?:gcc|g\+\+|clang)/.test(word))
    ?.replace('CC=', '');
  const said = await host.run([named ?? host.env.CC ?? 'cc', '--version']);
  // On macOS, `gcc` starts clang.
  const [family, version] = [
    said?.includes('clang') ? 'clang' : 'gcc',
    versionIn(said?.replace(/^[\s\S]*clang version/, '') ?? null),
  ];
  const flags = FLAGS.flatMap((name) => (host.env[name] ? [[name, onMachine(host, host.env[name])]] : []));
  return {
    tools: version ? { [family]: version } : {},
    builds: build && [{ ...build, options: { ...compilerOption(family), ...Object.fromEntries(flags) } }],
  };
}

/** The build folder that the command names, stands in, or runs a program from. */
async function configuredBuild(host: HostProject): Promise<Partial<Probe> | null> {
  const command = commandOf(host);
  const words = wordsOf(command);
  const named = [...namedFolders(command).map((folder) => join(host.root, folder)), host.cwd];
  const holders = words.filter((word) => word.includes('/')).map((word) => resolve(host.cwd, word));
  const isOfBuild = words.some(
    (word) =>
      buildSystems.some(({ programs }) => programs.includes(programName(word))) || /\.sh$|^make$/.test(word),
  );
  const files = filesOf(host);
  const hasManifest = buildSystems.some(({ manifest }) =>
    [command.cwd, '.'].some((folder) => files.has(join(folder, manifest))),
  );
  const isOfOwnMakefile =
    words.includes('make') && MAKEFILES.some((name) => files.has(join(command.cwd, name)));
  // A script or a preset chooses the folder, which is then most likely one of the nearest.
  const guessed = isOfBuild && hasManifest && !isOfOwnMakefile ? foldersBelow(host.cwd) : [];
  for (const folder of new Set([...named, ...holders.flatMap((path) => upToRoot(host, path)), ...guessed])) {
    for (const system of buildSystems) {
      const found = await system.read(folder);
      const source = found && fromRoot(host, found.source);
      if (!found || !source || !isRepositoryPath(source)) continue;
      const options = Object.fromEntries(
        Object.entries(found.options).map(([name, value]) => [name, onMachine(host, value)]),
      );
      const build: Build = { tool: system.name, source, folder: fromRoot(host, folder) ?? '.', options };
      return { tools: found.tools, builds: [build] };
    }
  }
  return null;
}

function upToRoot({ root }: HostProject, path: string): string[] {
  const folders = [path];
  for (let up = 0; up < 6 && folders.at(-1) !== root; up++) folders.push(dirname(folders.at(-1) ?? root));
  return folders;
}

function foldersBelow(folder: string): string[] {
  const below = (path: string): string[] => listFolder(path).map((name) => join(path, name));
  const builds = below(folder).filter((path) => /build|out/i.test(path.slice(folder.length)));
  return [...builds, ...builds.flatMap(below).filter((path) => !/CMakeFiles$/.test(path))].slice(0, 100);
}

function fromRoot({ root }: HostProject, path: string): string | null {
  try {
    return relative(root, realpathSync.native(path)).split(sep).join('/') || '.';
  } catch {
    return null;
  }
}

function onMachine({ root }: HostProject, value: string): string {
  return value.replaceAll(root.split(sep).join('/'), guestPaths.repo);
}
