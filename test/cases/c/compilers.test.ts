import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'vitest';
import { CTEST, cmakeLists, mendedTax, stageC, tax } from '../../support/c-projects.js';

// The reporter's compiler is not the one here: their failure is staged, and the capsule then names theirs.
test.for([
  ['gcc', '14.2.0', '__GNUC__ == 14', {}, { key: 'gcc' }],
  ['clang', '18.1.8', '__clang_major__ == 18', { compiler: 'clang' }, { key: 'compiler' }],
])('%s %s comes from conda-forge, and is named', async ([name, version, condition, options, cause]) => {
  const files = { 'CMakeLists.txt': cmakeLists(), 'tax.c': tax(`defined(STAGED) || ${condition}`) };
  const build = 'cmake -S . -B build -DCMAKE_C_FLAGS=-DSTAGED && cmake --build build';
  const staged = await stageC(files, build, CTEST);
  const data = JSON.parse(readFileSync(staged.capsule, 'utf8'));
  data.tools = { cmake: data.tools.cmake, [name]: version };
  data.builds[0].options = options;
  writeFileSync(staged.capsule, JSON.stringify(data));
  await staged.expectOutcome({ 'tax.c': mendedTax }, 'fixed');
  await staged.expectCause([cause]);
});
