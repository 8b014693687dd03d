import { expect, test } from 'vitest';
import { buildScriptSplitter } from '../../../src/ecosystems/c/splitter.js';

const library = "lib = library('tax', 'tax.c')\n";

test.for([
  ["project('a')\n", "project('a',\n  default_options: ['b_ndebug=true'])\n"],
  ['project(a)\n', 'project(a)\nif(NOT CMAKE_BUILD_TYPE)\n  set(CMAKE_BUILD_TYPE Release)\nendif()\n'],
  ['set(CMAKE_C_FLAGS "-Wall")\n', 'set(CMAKE_C_FLAGS "-Wall -DNDEBUG")\n'],
  ['add_test(NAME a COMMAND a)\n', ''],
])('the original checks are put back, and the rest of a fix stays (%#)', async ([before, after]) => {
  const fix = 'add_compile_options(-fwrapv)\n';
  expect(await buildScriptSplitter.combine(before + library, after + library + fix)).toBe(
    before + library + fix,
  );
});
