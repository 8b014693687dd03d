// Which builds a command needs.
import { posix } from 'node:path';
import type { Build, Capsule } from '../../capsule/schema.js';
import { allWords } from '../../support/shell-words.js';
import { MAKEFILES } from '../builds/makefile.js';
import { type CommandLine, callOf, findUsage } from '../builds/usage.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf, programName } from '../paths.js';
import { type BuildSystem, compilerOption } from './build-system.js';
import { cmake } from './cmake.js';
import { meson } from './meson.js';
import { isCSource } from './sources.js';

export const buildSystems: BuildSystem[] = [cmake, meson];
/** A build that the command makes by itself, through a Makefile or a compiler's own command line. */
export const OWN_BUILD = 'make';

const FOLDER_OPTION = /^(?:--test-dir|--build|-B|-C)(?:=?(.+))?$/;
const COMPILES = {
  call: callOf(String.raw`(?:g?cc|[cg]\+\+|clang(?:\+\+)?)(?:-\d+)?(?:\.exe|\.EXE)?`),
  manifests: [],
  mustBeReached: true,
};
const BUILDS_C = /\$[({](?:CC|CXX)[)}]|\.(?:c|cc|cpp|cxx|o)\b/;

export function wordsOf({ argv }: CommandLine): string[] {
  return argv
    .flatMap((word) => (argv.length === 1 || /^-|\s/.test(word) ? allWords(word) : word))
    .map((word) => word.replaceAll('\\', '/'));
}

/** The folders that a command's options name, from the repository's root. */
export function namedFolders(command: CommandLine): string[] {
  const words = wordsOf(command);
  return words.flatMap((word, at) => {
    const option = FOLDER_OPTION.exec(word);
    const folder = option || word === 'cd' ? (option?.[1] ?? words[at + 1]) : undefined;
    return folder && !posix.isAbsolute(folder) ? posix.join(command.cwd, folder, '.').replace(/\/$/, '') : [];
  });
}

/** The capsule's builds. Where it has none, as another program's does not, the command and the tree say. */
export async function buildsOf({ builds, command }: Capsule, files: ProjectFiles): Promise<Build[]> {
  if (builds)
    return builds.filter(({ tool }) => tool === OWN_BUILD || buildSystems.some(({ name }) => name === tool));
  const programs = wordsOf(command).map(programName);
  const system = buildSystems.find((each) => each.programs.some((name) => programs.includes(name)));
  const source =
    system && ancestorsOf(command.cwd).findLast((folder) => files.has(posix.join(folder, system.manifest)));
  if (!system || source === undefined) return (await ownBuildOf(command, files)) ?? [];
  const folder = namedFolders(command).find((each) => each !== source) ?? command.cwd;
  // A command that configures the folder itself may choose other settings than twin would.
  const configures = wordsOf(command).some((word) => /^(?:-[BS].*|setup|--preset.*)$/.test(word));
  return [
    { tool: system.name, source, folder: configures || folder === source ? source : folder, options: {} },
  ];
}

export async function ownBuildOf(command: CommandLine, files: ProjectFiles): Promise<Build[] | undefined> {
  const programs = wordsOf(command).map(programName);
  const folder = namedFolders(command)[0] ?? command.cwd;
  const isBuilt =
    /[/\\]/.test(command.argv[0] ?? '') && !files.has(posix.join(command.cwd, command.argv[0] ?? ''));
  const makefiles = isBuilt || programs.some((name) => /^g?make$/.test(name)) ? MAKEFILES : [];
  const texts = await Promise.all(makefiles.map((name) => files.read(posix.join(folder, name))));
  const compiles =
    texts.some((text) => BUILDS_C.test(text ?? '')) || (await findUsage(command, files, COMPILES)).called;
  if (!compiles || !files.paths.some(isCSource)) return undefined;
  const family = programs.some((name) => /^(?:cc=)?clang/.test(name)) ? 'clang' : 'gcc';
  return [{ tool: OWN_BUILD, source: folder, folder, options: compilerOption(family) }];
}
