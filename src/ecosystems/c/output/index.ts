import type { Output } from '../../../output/reader.js';
import { catch2 } from './catch2.js';
import { report } from './crash.js';
import { ctest } from './ctest.js';
import { doctest } from './doctest.js';
import { gtest } from './gtest.js';
import { meson } from './meson.js';

export const output: Output = {
  readers: [ctest, meson, gtest, catch2, doctest],
  crash: report,
  wrapperLines: [
    /^(?:\[ ?[ \d]\d%\]|\[\d+\/\d+\]) (?:Buil|Link|Compil|Generat|Scann)|^ninja: (?:Entering|no work|build stopped)|^Consolidate compiler /,
    /^(?:Internal ctest changing|Test project |Errors while running CTest|Output from these tests are in|Use "--rerun-failed|Full log written to )/,
  ],
  libraryPath: /^\.\.\/(?:sysdeps|csu)|^\/usr\/include\//,
};
