import { join } from 'node:path';
import { listFolder } from '../../support/json-file.js';
import { shellWord } from '../../support/shell.js';
import { readText } from '../host.js';
import { type BuildSystem, compilerOption, type Options } from './build-system.js';

const ENTRY = /^([\w.+-]+):([A-Z]+)=(.*)/gm;
const GENERATOR = 'CMAKE_GENERATOR';
/** CMake's own settings that change what is built. */
const OWN_SETTINGS =
  /^CMAKE_(?:BUILD_TYPE|(?:C|CXX)_(?:FLAGS|STANDARD(?:_REQUIRED)?|EXTENSIONS|VISIBILITY_PRESET)|\w+_LINKER_FLAGS|INTERPROCEDURAL_OPTIMIZATION|POSITION_INDEPENDENT_CODE|UNITY_BUILD|COMPILE_WARNING_AS_ERROR|POLICY_\w+)$/;
/** What these say was found on one computer, or is where it installs. */
const OF_ONE_COMPUTER =
  /^(?:CMAKE|CPACK|CTEST|FETCHCONTENT)_|_(?:DIR|PATH|ROOT|EXECUTABLE|LIBRARY|FOUND)$|^SITE$|^BUILDNAME$/;
const MAX_OPTIONS = 200;

export const cmake: BuildSystem = {
  name: 'cmake',
  manifest: 'CMakeLists.txt',
  programs: ['cmake', 'ctest'],
  async read(folder) {
    const text = await readText(join(folder, 'CMakeCache.txt'));
    const entries = [...(text ?? '').matchAll(ENTRY)].map(([, name = '', type = '', value = '']) => ({
      name,
      type,
      value: value.trimEnd(),
    }));
    const values = new Map(entries.map(({ name, value }) => [name, value]));
    const source = values.get('CMAKE_HOME_DIRECTORY');
    if (!source) return null;
    const compiler = await compilerIn(folder);
    const defaults = defaultsIn((await readText(join(source, 'CMakeLists.txt'))) ?? '');
    const isChosen = ({ name, type, value }: (typeof entries)[number]): boolean =>
      OWN_SETTINGS.test(name)
        ? value !== '' && (compiler !== undefined || !name.endsWith('FLAGS'))
        : !OF_ONE_COMPUTER.test(name) &&
          /^(?:BOOL|STRING|UNINITIALIZED)$/.test(type) &&
          !values.has(`${name}-ADVANCED`) &&
          asSwitch(value) !== asSwitch(defaults.get(name) ?? (name === 'BUILD_TESTING' ? 'ON' : ''));
    const generator = values.get(GENERATOR)?.startsWith('Ninja') && { [GENERATOR]: values.get(GENERATOR) };
    const chosen = entries.filter(isChosen).slice(0, MAX_OPTIONS);
    const version = ['MAJOR', 'MINOR', 'PATCH']
      .map((part) => values.get(`CMAKE_CACHE_${part}_VERSION`))
      .join('.');
    return {
      source,
      options: {
        ...compilerOption(compiler?.family ?? ''),
        ...generator,
        ...Object.fromEntries(chosen.map(({ name, value }) => [name, value])),
      },
      tools: { cmake: version, ...(compiler && { [compiler.family]: compiler.version }) },
    };
  },
  toolchains: (options) => ['cmake', usesNinja(options) ? 'ninja' : 'make'],
  configure(source, folder, { [GENERATOR]: generator = 'Unix Makefiles', ...options }) {
    const settings = Object.entries(options).map(([name, value]) => `-D${name}=${value}`);
    return ['cmake', '-S', source, '-B', folder, '-G', generator, '--no-warn-unused-cli', ...settings];
  },
  build: (folder, options) =>
    `cmake --build ${shellWord(folder)} -j "$(nproc)" -- ${usesNinja(options) ? '-k 0' : '-k -s'}`,
  testCommand: (folder) => ['ctest', '--test-dir', folder, '--output-on-failure'],
};

function usesNinja(options: Options): boolean {
  return options[GENERATOR]?.startsWith('Ninja') ?? false;
}

/** Undefined for one whose flags mean nothing to gcc and clang. */
async function compilerIn(folder: string): Promise<{ family: string; version: string } | undefined> {
  const files = listFolder(join(folder, 'CMakeFiles'))
    .filter((name) => /^\d/.test(name))
    .flatMap((name) =>
      ['CXX', 'C'].map((language) => join(folder, 'CMakeFiles', name, `CMake${language}Compiler.cmake`)),
    );
  const text = (await Promise.all(files.map(readText))).find(Boolean) ?? '';
  const [id = '', version] = ['ID', 'VERSION'].map(
    (part) => new RegExp(`_COMPILER_${part} "([^"]+)"`).exec(text)?.[1],
  );
  const family = id === 'GNU' ? 'gcc' : id.endsWith('Clang') ? 'clang' : undefined;
  return family && version ? { family, version: version.split('.').slice(0, 3).join('.') } : undefined;
}

/** The defaults that the project writes out. An option that has one is left to it, so that a fix can change it. */
function defaultsIn(manifest: string): Map<string, string> {
  const options = manifest.matchAll(/\boption\s*\(\s*([\w.+-]+)\s+"(?:[^"\\]|\\.)*"\s*([^\s)]*)\s*\)/gi);
  const settings = manifest.matchAll(/\bset\s*\(\s*([\w.+-]+)\s+"?([^\s"]*)"?\s+CACHE\b/gi);
  return new Map([
    ...[...options].map(([, name = '', value]): [string, string] => [name, value || 'OFF']),
    ...[...settings].map(([, name = '', value = '']): [string, string] => [name, value]),
  ]);
}

function asSwitch(value: string): string {
  return /^(?:on|yes|true)$/i.test(value) ? 'ON' : /^(?:off|no|false)$/i.test(value) ? 'OFF' : value;
}
