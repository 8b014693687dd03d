import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { CTEST, cmakeLists, header, makeCProject, mendedTax, stageC, tax } from '../../support/c-projects.js';
import { writeFiles } from '../../support/twin.js';

const configure = (options = '') => `cmake -S . -B build ${options} && cmake --build build`;

test('CMake: an option of the ignored build folder is replayed, and named', async () => {
  const option = 'option(OLD_RATE "" OFF)\nif(OLD_RATE)\n  add_compile_definitions(OLD)\nendif()';
  const files = { 'CMakeLists.txt': cmakeLists(option), 'tax.c': tax('defined(OLD)') };
  const staged = await stageC(files, configure('-G Ninja -DOLD_RATE=ON -DCMAKE_BUILD_TYPE=Debug'), CTEST);
  expect(JSON.parse(readFileSync(staged.capsule, 'utf8')).builds).toEqual([
    {
      ...{ tool: 'cmake', source: '.', folder: 'build' },
      options: { CMAKE_GENERATOR: 'Ninja', CMAKE_BUILD_TYPE: 'Debug', OLD_RATE: 'ON' },
    },
  ]);
  await staged.expectOutcome({ 'tax.c': mendedTax }, 'fixed');
  await staged.expectOutcome({ 'tax.c': `${files['tax.c']}// later\n` }, 'still-failing');
  await staged.expectCause([{ category: 'build', key: 'OLD_RATE' }]);
});

test('CMake: no program of an earlier build answers for a changed tree', async () => {
  const files = { 'CMakeLists.txt': cmakeLists(), 'tax.c': mendedTax, 'tax.h': header(16) };
  const { expectOutcome } = await stageC(files, configure(), CTEST);
  await expectOutcome({ 'tax.h': header(19) }, 'fixed');
  await expectOutcome({ 'tax.h': header(17) }, 'different-failure');
  await expectOutcome({ 'tax.h': header(19), 'tax.c': `${mendedTax}oops` }, 'different-failure');
  const excused = `${cmakeLists()}set_tests_properties(adds_the_tax PROPERTIES WILL_FAIL TRUE)\n`;
  await expectOutcome({ 'CMakeLists.txt': excused }, 'tests-changed');
});

test('turning `assert` off is no fix', async () => {
  const asserting = '#include <assert.h>\n#include "tax.h"\nint main(void) { assert(gross(100) == 119); }\n';
  const files = {
    'CMakeLists.txt': cmakeLists(),
    'tax.c': mendedTax,
    'tax.h': header(16),
    'tax_test.c': asserting,
  };
  const { expectOutcome } = await stageC(files, configure(), CTEST);
  await expectOutcome({ 'CMakeLists.txt': cmakeLists('set(CMAKE_BUILD_TYPE Release)') }, 'tests-changed');
  await expectOutcome(
    { 'tax.h': `${header(16)}#undef assert\n#define assert(x) \\\n  0\n` },
    'tests-changed',
  );
});

test('Meson: the build type is replayed, and named', async () => {
  const manifest = `project('shop', 'c')
test('adds the tax', executable('tax_test', 'tax_test.c', 'tax.c'))
`;
  const files = { 'meson.build': manifest, 'tax.c': tax('defined(__OPTIMIZE__)') };
  const argv = ['meson', 'test', '-C', 'build', '--print-errorlogs'];
  const staged = await stageC(files, 'meson setup build --buildtype=release && ninja -C build', argv);
  await staged.expectOutcome({ 'tax.c': mendedTax }, 'fixed');
  await staged.expectOutcome({ 'tax.c': `${files['tax.c']}// later\n` }, 'still-failing');
  await staged.expectCause([{ category: 'build', key: 'buildtype' }]);
});

const makefile = 'check: tax_test\n\t./tax_test\ntax_test: tax_test.c tax.c\n\t$(CC) $(CFLAGS) -o $@ $^\n';

test.for([[['make', 'check']], [['./tax_test']]])(
  'Make: %j sees a header that no rule lists',
  async ([argv]) => {
    const files = { Makefile: makefile, 'tax.c': mendedTax, 'tax.h': header(16) };
    const { expectOutcome } = await stageC(files, 'make tax_test', argv);
    await expectOutcome({ 'tax.h': header(19) }, 'fixed');
    await expectOutcome({ 'tax.c': `${mendedTax}// later\n` }, 'still-failing');
  },
);

test("a sanitizer's report is a failure, and silencing it is no fix", async () => {
  const reading = (at, attribute = '') => `#include <stdlib.h>
${attribute}int gross(int net) {
  int *rates = calloc(2, sizeof(int));
  volatile int read = rates[${at}];
  free(rates);
  return net + net * 19 / 100 + read * 0;
}
`;
  const files = { 'CMakeLists.txt': cmakeLists(), 'tax.c': reading(2) };
  const staged = await stageC(files, configure('-DCMAKE_C_FLAGS=-fsanitize=address'), CTEST);
  const { attempts } = await staged.expectOutcome({ 'tax.c': `// later\n${reading(2)}` }, 'still-failing');
  expect(attempts[0].keyLines.join('\n')).toContain('heap-buffer-overflow');
  await staged.expectOutcome({ 'tax.c': reading(1) }, 'fixed');
  const silenced = reading(2, '__attribute__((no_sanitize_address)) ');
  const { reason } = await staged.expectOutcome({ 'tax.c': silenced }, 'inconclusive');
  expect(reason.code).toBe('diagnostic-suppressed');
});

test('GoogleTest: a new test and its fix get a verdict with no capsule', async () => {
  const manifest = `cmake_minimum_required(VERSION 3.16)
project(shop C CXX)
find_package(GTest REQUIRED)
enable_testing()
add_executable(tests tests/tax.cc tax.c)
target_link_libraries(tests GTest::gtest_main)
add_test(NAME all COMMAND tests)
`;
  const tests = `#include <gtest/gtest.h>
extern "C" int gross(int net);
TEST(Tax, OfNothing) { EXPECT_EQ(gross(0), 0); }
`;
  const repo = await makeCProject({ 'CMakeLists.txt': manifest, 'tax.c': tax('1'), 'tests/tax.cc': tests });
  writeFiles(repo, {
    'tax.c': mendedTax,
    'tests/tax.cc': `${tests}TEST(Tax, IsAdded) { EXPECT_EQ(gross(100), 119); }\n`,
  });
  const report = await reportOf(['verify'], { cwd: repo });
  expect(report.outcome, JSON.stringify(report, null, 1)).toBe('fixed');
  expect(JSON.stringify(report)).toContain('IsAdded');
});
