import { posix } from 'node:path';
import { programName } from '../paths.js';
import type { Testing } from '../testing.js';
import { buildSystems } from './builds.js';
import { dialect } from './dialect.js';
import { isCSource } from './sources.js';
import { buildScriptSplitter, sourceSplitter } from './splitter.js';

const BUILD_SCRIPT = /^(?:CMakeLists\.txt|meson\.build)$|\.cmake$/;
const DECLARES_TESTS =
  /^[^#\n]*\b(?:enable_testing\s*\(|include\s*\(\s*CTest|test\s*\(|subdir\s*\(\s*'tests?')/im;
/** Not `build`, which some projects commit. */
const BUILD_FOLDER = 'twin-build';

export const testing: Testing = {
  dialect,
  testFile:
    /(?:(?:^|\/)(?:tests?|unittests?)\/.*|(?:^|\/)test[^/]*|[._-](?:unit)?tests?|Tests?)\.(?:c|cc|cpp|cxx)$/,
  settingsFile: /(?:^|\/)(?:CTest(?:Config|Custom)\.cmake(?:\.in)?|[^/]*\.supp)$/,
  manifest: /(?:^|\/)(?:CMakeLists\.txt|meson(?:\.build|\.options|_options\.txt))$/,
  splitterOf: (path) =>
    BUILD_SCRIPT.test(posix.basename(path))
      ? buildScriptSplitter
      : isCSource(path)
        ? sourceSplitter
        : undefined,
  // The linker joins files that never name each other.
  namesOf: () => null,
  mayHoldTests: (path) => dialect.grammarOf(path) !== undefined,
  async commandIn(folder, files) {
    for (const { manifest, testCommand } of buildSystems) {
      const text = (await files.read(posix.join(folder, manifest))) ?? '';
      // A script in a subfolder is only part of the project's.
      const isProject = /^\s*project\s*\(/im.test(text) && (folder === '.' || !files.has(manifest));
      if (isProject && DECLARES_TESTS.test(text)) return testCommand(BUILD_FOLDER);
    }
    return undefined;
  },
  retry: /--repeat[ =](?:until-pass|after-timeout)\S*/g,
  suppressions: {
    inSource:
      /diagnostic ignored|no_sanitize\w*|__[a-z]+san_default_(?:options|suppressions)|__lsan_(?:disable|ignore_object|is_turned_off)/,
    buildSettings: /^(?:Makefile|CMakeLists\.txt|meson\.build)$|\.cmake$/,
    relaxes: /-Wno-|\s-w\b|-fpermissive|-fno-sanitize|SAN_OPTIONS|b_sanitize=none/,
    tightens: /-Werror|-fsanitize/,
  },
  // Neither runner knows which source files a test is built from.
  runners: [
    {
      tool: 'CTest',
      argumentsAt: (words) => words.findIndex((word) => programName(word) === 'ctest') + 1 || -1,
      filter: /^(?:-[RELI]|-LE|--(?:tests|exclude|label)-regex|--label-exclude)$/,
      switches: /^--(?:stop-on-failure|rerun-failed)$/,
      selectedBy: () => [],
      select: () => [],
      selectsAll: true,
    },
    {
      tool: 'meson',
      argumentsAt: (words) =>
        (words.findIndex((word, at) => programName(word) === 'meson' && words[at + 1] === 'test') + 1 || -2) +
        1,
      filter: /^--(?:no-)?suite$/,
      takesValue: /^(?:-[Cjt]|--(?:num-processes|timeout-multiplier|setup|repeat|wrapper|test-args))$/,
      // Any other word is a test's name.
      selectedBy: (_argument, files) => files,
      select: () => [],
      selectsAll: true,
    },
  ],
};
