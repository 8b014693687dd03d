import { ava } from './ava.js';
import { bun } from './bun.js';
import { cargoTest } from './cargo-test.js';
import { compilers, eslint, rustc, tsc } from './diagnostics.js';
import { goTest } from './go-test.js';
import { gradle } from './gradle.js';
import { gtest } from './gtest.js';
import { jest } from './jest.js';
import { minitest } from './minitest.js';
import { mocha } from './mocha.js';
import { nodeTap } from './node-tap.js';
import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import type { Reader } from './reader.js';
import { surefire } from './surefire.js';
import { tap } from './tap.js';
import { unittest } from './unittest.js';
import { vitest } from './vitest.js';

export const readers: Reader[] = [
  jest,
  vitest,
  mocha,
  nodeTest,
  tap,
  nodeTap,
  ava,
  bun,
  pytest,
  unittest,
  goTest,
  cargoTest,
  surefire,
  gradle,
  gtest,
  minitest,
  tsc,
  eslint,
  rustc,
  compilers,
];
