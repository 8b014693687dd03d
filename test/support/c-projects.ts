import { execa } from 'execa';
import { expect } from 'vitest';
import { captureIn, reportOf } from './bug.js';
import { makeRepo, patchFor } from './twin.js';

// A library whose bug shows only where `when`, a preprocessor condition, holds.
export const tax = (when, wrong = 16) => `#include "tax.h"
int gross(int net) {
#if ${when}
  return net + net * ${wrong} / 100;
#else
  return net + net * RATE / 100;
#endif
}
`;
export const mendedTax = '#include "tax.h"\nint gross(int net) { return net + net * RATE / 100; }\n';
export const header = (rate = 19) => `#define RATE ${rate}\nint gross(int net);\n`;
export const plainTest = `#include <stdio.h>
#include "tax.h"
int main(void) {
  if (gross(100) == 119) return 0;
  printf("FAIL: expected 119, got %d\\n", gross(100));
  return 1;
}
`;
export const cmakeLists = (more = '') => `cmake_minimum_required(VERSION 3.16)
project(shop C)
${more}
add_library(tax tax.c)
enable_testing()
add_executable(tax_test tax_test.c)
target_link_libraries(tax_test tax)
add_test(NAME adds_the_tax COMMAND tax_test)
`;
export const CTEST = ['ctest', '--test-dir', 'build', '--output-on-failure'];

export const makeCProject = (files) =>
  makeRepo({ '.gitignore': 'build\ntax_test\n*.o\n', 'tax.h': header(), 'tax_test.c': plainTest, ...files });

/** Commits the files, runs `build` as the reporter did, and captures the command. */
export async function stageC(files, build, argv, env = {}) {
  const repo = await makeCProject(files);
  await execa('sh', ['-ec', build], { cwd: repo, env });
  const capsule = await captureIn(repo, { argv, env });
  const ask = (command, ...options) => reportOf([command, capsule, ...options], { cwd: repo });
  const expectOutcome = async (fix, outcome) => {
    const report = await ask('verify', '--patch', await patchFor(repo, fix));
    expect(report.outcome, JSON.stringify(report, null, 1)).toBe(outcome);
    return report;
  };
  const expectCause = async (minimal) => {
    const report = await ask('bisect');
    expect(report.minimal, JSON.stringify(report, null, 1)).toMatchObject(minimal);
  };
  return { repo, capsule, ask, expectOutcome, expectCause };
}
