// Generated projects whose tests need a compiler. In each, one small file has a bug, and most files do not import it.
const MODULES = 150;
const FUNCTIONS = 12;

const times = (count, each) => Array.from({ length: count }, (_, n) => each(n));
const lines = (count, each) => `${times(count, each).join('\n')}\n`;
const filesOf = (count, each) => Object.fromEntries(times(count, each));
const inUtc =
  (env = () => ({})) =>
  (caches) => ({ TZ: 'UTC', ...env(caches) });
const fix = ['16', '19'];

export const compiledProjects = {
  tsjest: {
    title: 'ts-jest with a `prepare` build',
    rounds: 3,
    ignored: 'node_modules\ndist\npackage-lock.json',
    install: 'npm install --no-audit --no-fund',
    env: inUtc((caches) => ({ npm_config_cache: `${caches}/npm`, npm_config_update_notifier: 'false' })),
    argv: ['npm', 'test'],
    ...{ file: 'src/tax.ts', fix, edit: (n) => `export const edit = ${n};` },
    files: {
      'package.json': JSON.stringify({
        scripts: { prepare: 'tsc', test: 'jest' },
        jest: { preset: 'ts-jest', testPathIgnorePatterns: ['/dist/'] },
        devDependencies: {
          jest: '29.7.0',
          'ts-jest': '29.2.5',
          typescript: '5.6.3',
          '@types/jest': '29.5.14',
        },
      }),
      'tsconfig.json': JSON.stringify({
        compilerOptions: {
          strict: true,
          esModuleInterop: true,
          target: 'es2022',
          module: 'commonjs',
          outDir: 'dist',
        },
        include: ['src'],
      }),
      ...filesOf(MODULES, (n) => [
        `src/part${n}.ts`,
        lines(
          FUNCTIONS,
          (at) => `export const sum${n}_${at} = (all: number[]) => all.reduce((a, b) => a + b, ${at});`,
        ),
      ]),
      'src/tax.ts': 'export const gross = (net: number) => net + (net * 16) / 100;\n',
      'src/index.ts': `export * from './tax';\n${lines(MODULES, (n) => `export * from './part${n}';`)}`,
      'test/shop.test.ts': `import { gross, sum1_1 } from '../src';
test('sums', () => expect(sum1_1([1])).toBe(2));
test('adds the tax', () => expect(gross(100)).toBe(119));
`,
    },
  },
  rust: {
    title: 'Rust',
    ignored: 'target\nCargo.lock',
    install: 'cargo build --tests',
    env: inUtc(),
    argv: ['cargo', 'test'],
    ...{ file: 'src/tax.rs', fix, edit: (n) => `pub const EDIT: u32 = ${n};` },
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      ...filesOf(MODULES / 3, (n) => [
        `src/part${n}.rs`,
        lines(
          FUNCTIONS,
          (at) => `pub fn add${at}(all: &[u32]) -> Vec<u32> { all.iter().map(|a| a + ${at}).collect() }`,
        ),
      ]),
      'src/tax.rs': 'pub fn gross(net: u32) -> u32 { net + net * 16 / 100 }\n',
      'src/lib.rs': `pub mod tax;\n${lines(MODULES / 3, (n) => `pub mod part${n};`)}`,
      'tests/shop.rs': `#[test]
fn adds() { assert_eq!(shop::part1::add1(&[1]), [2]); }
#[test]
fn adds_the_tax() { assert_eq!(shop::tax::gross(100), 119); }
`,
    },
  },
  maven: {
    title: 'Maven',
    rounds: 3,
    ignored: 'target',
    install: 'mvn -B -q test-compile',
    env: inUtc(),
    argv: ['mvn', '-B', 'test'],
    ...{ file: 'src/main/java/Tax.java', fix, edit: (n) => `class Edit { int n = ${n}; }` },
    files: {
      'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
</project>
`,
      ...filesOf(MODULES, (n) => [
        `src/main/java/Part${n}.java`,
        `class Part${n} {\n${lines(FUNCTIONS, (at) => `  static int add${at}(int a) { return a + ${at}; }`)}}\n`,
      ]),
      'src/main/java/Tax.java': 'class Tax { static int gross(int net) { return net + net * 16 / 100; } }\n',
      'src/test/java/ShopTest.java': `import static org.junit.Assert.assertEquals;
public class ShopTest {
  @org.junit.Test public void adds() { assertEquals(2, Part1.add1(1)); }
  @org.junit.Test public void addsTheTax() { assertEquals(119, Tax.gross(100)); }
}
`,
    },
  },
  cpp: {
    title: 'C++',
    ignored: 'build',
    install: 'cmake -S . -B build -G Ninja; ninja -C build',
    build: 'cmake --build build',
    env: inUtc(),
    argv: ['ctest', '--test-dir', 'build', '--output-on-failure'],
    ...{ file: 'tax.cc', fix, edit: (n) => `int edit = ${n};` },
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(shop CXX)
enable_testing()
add_executable(tests test.cc tax.cc ${times(8, (n) => `part${n}.cc`).join(' ')})
target_link_libraries(tests gtest gtest_main)
add_test(NAME shop COMMAND tests)
`,
      ...filesOf(8, (n) => [`part${n}.cc`, `#include <string>\nstd::string name${n}() { return "${n}"; }\n`]),
      'tax.cc': `#include <iostream>
#include <map>
const std::map<std::string, int> rates = {{"usual", 16}};
int gross(int net) { return net + net * rates.at("usual") / 100; }
`,
      'test.cc':
        '#include <gtest/gtest.h>\nint gross(int);\nTEST(Shop, AddsTheTax) { EXPECT_EQ(gross(100), 119); }\n',
    },
  },
};
