import { join } from 'node:path';
import { parseIni } from '../../support/network/settings-files.js';
import { recordOf, stringAt } from '../../support/shapes.js';
import { shellWord } from '../../support/shell.js';
import { readText } from '../host.js';
import { type BuildSystem, compilerOption } from './build-system.js';

/** Where it installs or looks for packages, on one computer. */
const OF_ONE_COMPUTER = /^(?:prefix|backend|\w*dir|\w+_path|vsenv)$/;

export const meson: BuildSystem = {
  name: 'meson',
  manifest: 'meson.build',
  programs: ['meson'],
  async read(folder) {
    const readJson = async (name: string): Promise<unknown> =>
      JSON.parse((await readText(join(folder, 'meson-info', name))) ?? '{}');
    const info = await readJson('meson-info.json');
    const source = stringAt(info, 'directories', 'source');
    if (!source) return null;
    const [compiler] = Object.values(recordOf(recordOf(await readJson('intro-compilers.json')).host));
    const [family = '', version] = [stringAt(compiler, 'id'), stringAt(compiler, 'version')];
    // This file has only what the user chose, with later changes.
    const { options = {} } = parseIni((await readText(join(folder, 'meson-private/cmd_line.txt'))) ?? '');
    const chosen = Object.entries(options).filter(
      ([name]) => !OF_ONE_COMPUTER.test(name) && /^\w[\w:.+-]*$/.test(name),
    );
    return {
      source,
      options: { ...compilerOption(family), ...Object.fromEntries(chosen) },
      tools: {
        meson: stringAt(info, 'meson_version', 'full') ?? '',
        ...(/^(?:gcc|clang)$/.test(family) && version && { [family]: version }),
      },
    };
  },
  toolchains: () => ['meson', 'ninja'],
  configure: (source, folder, options) => [
    'meson',
    'setup',
    folder,
    source,
    ...Object.entries(options).map(([name, value]) => `-D${name}=${value}`),
  ],
  build: (folder) => `ninja -C ${shellWord(folder)} -k 0 all meson-test-prereq`,
  testCommand: (folder) => ['meson', 'test', '-C', folder, '--print-errorlogs'],
};
